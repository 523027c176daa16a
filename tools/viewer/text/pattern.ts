// What the search box means. Not a regular expression: a link must not be able to hang the page.

function holdsInOrder(text: string, parts: readonly string[]): boolean {
  let at = 0;
  for (const part of parts) {
    at = text.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return true;
}

/** Any part of a name in either case, where `*` is anything and `|` parts alternatives. */
export function matcher(pattern: string): ((name: string) => boolean) | null {
  const alternatives = pattern
    .toLowerCase()
    .split("|")
    .map((alternative) => alternative.trim())
    .filter((alternative) => alternative !== "")
    .map((alternative) => alternative.split("*"));
  if (alternatives.length === 0) return null;
  return (name) => {
    const lower = name.toLowerCase();
    return alternatives.some((parts) => holdsInOrder(lower, parts));
  };
}
