// The one tooltip, which follows the pointer and stays inside the window.
import { type Child, attributed, el, fill, px } from "./dom";

const GAP = 14;
const tip = attributed(el("div", "tooltip"), { role: "tooltip" });

export function showTooltip(x: number, y: number, ...content: Child[]): void {
  fill(tip, ...content);
  document.body.append(tip);
  const fitsBelow = y + GAP + tip.offsetHeight < innerHeight;
  const left = Math.max(4, Math.min(x + GAP, innerWidth - tip.offsetWidth - 8));
  const top = Math.max(4, fitsBelow ? y + GAP : y - GAP - tip.offsetHeight);
  tip.style.transform = `translate(${px(left)}, ${px(top)})`;
}

export function hideTooltip(): void {
  tip.remove();
}
