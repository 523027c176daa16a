// Draws the rows of a layout that are in sight.
import type { Branch } from "../model/branch";
import { endOfPackage, prefix, printable } from "../text/printable";
import { themeColour } from "../widgets/dom";
import type { Box, Layout } from "./layout";

export const ROW_HEIGHT = 18;
const PADDING = 5;
const FEWEST_LETTERS = 3;

export interface Look {
  name(branch: Branch): string;
  colour(branch: Branch): string;
}

/** The whole name if it fits, else without its package, else as much of that as fits. */
function label(
  context: CanvasRenderingContext2D,
  name: string,
  letters: number,
  room: number,
): string {
  const whole = printable(name);
  let text = whole.length <= letters ? whole : whole.slice(endOfPackage(whole));
  if (text.length > letters) text = `${prefix(text, letters - 1)}…`;
  // Only ASCII is sure to be one column wide, and measuring is slow.
  if (/^[ -~…]*$/.test(text)) return text;
  while (text.length > 2 && context.measureText(text).width > room) {
    text = `${prefix(text, text.length - 2)}…`;
  }
  return text;
}

export function paint(
  context: CanvasRenderingContext2D,
  layout: Layout,
  look: Look,
  scrolled: number,
  height: number,
): void {
  context.font = `11px ${themeColour("mono")}`;
  context.textBaseline = "middle";
  const ink = themeColour("flame-ink");
  const letterWidth = context.measureText("m").width;
  const first = Math.floor(scrolled / ROW_HEIGHT);
  for (const row of layout.rows.slice(first, first + Math.ceil(height / ROW_HEIGHT) + 1)) {
    const depth = row[0].branch.depth;
    const y = depth * ROW_HEIGHT - scrolled;
    for (const { branch, x, width } of row) {
      const left = Math.round(x);
      const whole = Math.round(x + width) - left;
      context.globalAlpha = depth < layout.zoomed.depth ? 0.45 : 1;
      context.fillStyle = look.colour(branch);
      context.fillRect(left, y, whole > 2 ? whole - 1 : whole, ROW_HEIGHT - 1);
      const room = whole - 2 * PADDING;
      const letters = Math.floor(room / letterWidth);
      if (letters < FEWEST_LETTERS) continue;
      context.globalAlpha = depth < layout.zoomed.depth ? 0.75 : 1;
      context.fillStyle = ink;
      const text = label(context, look.name(branch), letters, room);
      context.fillText(text, left + PADDING, y + ROW_HEIGHT / 2);
    }
  }
  context.globalAlpha = 1;
}

export function topOf({ branch }: Box): number {
  return branch.depth * ROW_HEIGHT;
}
