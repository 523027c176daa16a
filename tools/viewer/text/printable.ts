// Makes any name safe to look at, by the same rules as the command's text.

const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const LONGEST_SHOWN = 1000;
const CUT_TO = 200;

function escaped(character: string): string {
  return character
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");
}

/** The start of `text`, never half of a letter outside the BMP. */
export function prefix(text: string, length: number): string {
  const splitsPair = (text.codePointAt(length - 1) ?? 0) > 0xffff;
  return text.slice(0, splitsPair ? length - 1 : length);
}

export function printable(text: string): string {
  if (text.length <= LONGEST_SHOWN) return text.replace(INVISIBLE, escaped);
  const bytes = new TextEncoder().encode(text).length;
  return `${printable(prefix(text, CUT_TO))}… (${String(bytes)} bytes in all)`;
}

/** Where `Class.method` starts in `package.Class.method`, or `Class` in `package.Class`. */
export function endOfPackage(name: string): number {
  return /^(?:[a-z_][a-z0-9_]*\.)+(?=[^.])/.exec(name)?.[0].length ?? 0;
}

export function shortName(name: string): string {
  return name.slice(endOfPackage(name));
}
