# shellcheck shell=bash
# Bash completion for dunlin. It reads the command's own help, so it fits every version.

_dunlin_offer() {
  mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

# Choices are in lower case, as in `self|total`. Placeholders such as `DIR` are not.
_dunlin_offer_value() {
  local argument=$1 word=$2
  _dunlin_offer "$(tr '|' '\n' <<<"$argument" | grep '^[a-z]')" "$word"
  [[ ! $argument =~ DIR|FILE|PATH ]] || compopt -o default 2>/dev/null
}

_dunlin_offer_operand() {
  local dunlin=$1 usage=$2 word=$3
  if [[ $usage == *PID* ]]; then
    _dunlin_offer "$("$dunlin" list 2>/dev/null | awk '$1 ~ /^[0-9]+$/ { print $1 }')" "$word"
  elif [[ $usage == *COMMAND* && ${COMP_WORDS[COMP_CWORD - 1]} == -- ]]; then
    mapfile -t COMPREPLY < <(compgen -c -- "$word")
  fi
  [[ ! $usage =~ DIR|COMMAND ]] || compopt -o default 2>/dev/null
}

_dunlin() {
  local dunlin=${1/#\~\//$HOME/} word=$2 previous=$3 help flags argument
  COMPREPLY=()
  if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
    help=$("$dunlin" --help | sed -En '/^Usage:/,/^[^ ]/ s/^  ([a-z]+) .*/\1/p')
    _dunlin_offer "$help --help --version" "$word"
    return
  fi
  help=$("$dunlin" help "${COMP_WORDS[1]}" 2>/dev/null) || return
  # A line for each flag: its name, and its argument if it has one.
  flags=$(sed -En 's/^  ((-.), )?(--[a-z-]+)( [^ ]+)?.*/\3\4\n\2\4/p' <<<"$help" | grep '^-')
  # Bash splits `--view=tree` into three words.
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
  argument=$(awk -v flag="$previous" '$1 == flag { print $2 }' <<<"$flags")
  if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
    _dunlin_offer_operand "$dunlin" "${help%%$'\n'*}" "$word"
  elif [[ $word == -* ]]; then
    _dunlin_offer "$(grep -o '^--[^ ]*' <<<"$flags") --help" "$word"
  elif [[ -n $argument ]]; then
    _dunlin_offer_value "$argument" "$word"
  else
    _dunlin_offer_operand "$dunlin" "${help%%$'\n'*}" "$word"
  fi
}

complete -F _dunlin dunlin
