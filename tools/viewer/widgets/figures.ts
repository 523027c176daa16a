// Small pictures that stand among text.
import { share } from "../text/human";
import { type Child, attributed, el } from "./dom";

function coloured(element: HTMLElement, colour: string): HTMLElement {
  element.style.setProperty("--colour", `var(--${colour})`);
  return element;
}

export function swatch(colour: string): HTMLElement {
  return coloured(el("span", "swatch"), colour);
}

/** Takes pairs of a theme colour and its meaning. */
export function legend(entries: readonly (readonly [string, string])[]): HTMLElement {
  return el(
    "div",
    "legend",
    ...entries.map(([colour, text]) => el("span", "", swatch(colour), text)),
  );
}

/** A percentage on a bar of that length. */
export function shareBar(part: number, whole: number): HTMLElement {
  const bar = el("span", "share", share(part, whole));
  bar.style.setProperty("--share", `${String(whole > 0 ? (100 * part) / whole : 0)}%`);
  return bar;
}

/** Takes pairs of a theme colour and an amount. */
export function stackedBar(parts: readonly (readonly [string, number])[]): HTMLElement {
  const pieces = parts.map(([colour, amount]) => {
    const piece = coloured(el("span"), colour);
    piece.style.flex = `${String(amount)} 0 0`;
    return piece;
  });
  return el("div", "split", ...pieces);
}

export function sparkline(history: readonly number[]): HTMLElement {
  const highest = Math.max(1, ...history);
  const bars = history.map((amount) => {
    const bar = el("span");
    bar.style.height = `${String((100 * Math.max(0, amount)) / highest)}%`;
    return bar;
  });
  return attributed(el("span", "sparkline", ...bars), { "aria-hidden": "true" });
}

/** A short table that is read as a whole. The first column is text, and the others are numbers. */
export function grid(headings: readonly string[], rows: readonly Child[][]): HTMLElement {
  const head = el("tr", "", ...headings.map((heading) => el("th", "", heading)));
  const lines = rows.map((row) => el("tr", "", ...row.map((cell) => el("td", "", cell))));
  return el("div", "grid", el("table", "", head, ...lines));
}
