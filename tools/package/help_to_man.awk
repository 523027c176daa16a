# Turns the help of one command into a subsection of the man page.

function escaped(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/\|/, "|\\:", text)  # a long list of choices may break here
  gsub(/'/, "\\(aq", text)
  return "\\&" text
}

# The end of an example turns hyphenation back on.
function end_block() {
  if (block == "verbatim") print ".EE\n.RE\n.nh"
  block = ""
}

NR == 1 {
  sub(/^Usage: /, "")
  print ".SS " escaped($0)
  next
}

/^$/ {
  end_block()
  print ".PP"
  next
}

/^  (-., )?--[a-z]/ {
  end_block()
  block = "flag"
  $0 = substr($0, 3) "  "
  gap = index($0, "  ")
  print ".TP\n\\fB" escaped(substr($0, 1, gap - 1)) "\\fR"
  $0 = substr($0, gap)
}

/^ / && block == "flag" {
  gsub(/^ +| +$/, "")
  if ($0 != "") print escaped($0)
  next
}

/^ / {
  if (block == "") print ".RS 2\n.EX"
  block = "verbatim"
  print escaped(substr($0, 3))
  next
}

{
  end_block()
  print escaped($0)
}

END { end_block() }
