# Fish completion for dunlin. It reads the command's own help, so it fits every version.

function __dunlin_complete_flag -a command short name argument text
    set -l rule -n "__fish_seen_subcommand_from $command" -l $name -d $text
    test -n "$short"; and set -a rule -s $short
    if string match -qr 'DIR|FILE|PATH' -- $argument
        set -a rule -r -F
    else if test -n "$argument"
        set -l choices (string split '|' -- $argument | string match -re '^[a-z]')
        set -a rule -x -a "$choices"
    end
    complete -c dunlin $rule
end

for line in (dunlin --help | sed -En '/^Usage:/,/^[^ ]/ s/^  ([a-z]+) +/\1\t/p')
    set -l command (string split \t -- $line)
    complete -c dunlin -n __fish_use_subcommand -f -a $command[1] -d $command[2]
    # The description of a long flag starts on the next line.
    for flag in (dunlin help $command[1] | sed -Ez 's/\n {8,}/  /g' |
        sed -En 's/^  (-(.), )?--([a-z-]+)( ([^ ]+ ?[^ ]+|[^ ]))?  +/\2\t\3\t\5\t/p')
        __dunlin_complete_flag $command[1] (string split \t -- $flag)
    end
end
