// The only way in which text gets into the document: as text nodes, made printable.
import { printable } from "../text/printable";

export type Child = Node | string | null | false;
type Tags = HTMLElementTagNameMap;

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren();
  for (const child of children) {
    if (child === null || child === false) continue;
    parent.append(typeof child === "string" ? printable(child) : child);
  }
}

export function el<K extends keyof Tags>(tag: K, classes = "", ...children: Child[]): Tags[K] {
  const element = document.createElement(tag);
  if (classes !== "") element.className = classes;
  fill(element, ...children);
  return element;
}

export function attributed<E extends Element>(element: E, values: Record<string, string>): E {
  for (const [name, value] of Object.entries(values)) element.setAttribute(name, printable(value));
  return element;
}

export function button(classes: string, act: () => void, ...children: Child[]): HTMLButtonElement {
  const element = el("button", classes, ...children);
  element.addEventListener("click", act);
  return element;
}

/** What stands in for a view that has nothing to show. */
export function emptyState(heading: string, ...advice: Child[]): HTMLElement {
  return el("div", "empty", el("h2", "", heading), el("p", "", ...advice));
}

/** Pairs of a term and what is said of it. */
export function facts(pairs: readonly (readonly [string, Child])[]): HTMLElement {
  const said = pairs.filter(([, value]) => value !== null && value !== false && value !== "");
  return el("dl", "facts", ...said.flatMap(([term, it]) => [el("dt", "", term), el("dd", "", it)]));
}

/** A colour of the theme, for drawing on a canvas. */
export function themeColour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** Sizes a canvas in CSS pixels, sharp on any screen, and clears it. */
export function sharpContext(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
): CanvasRenderingContext2D {
  const context = canvas.getContext("2d");
  if (context === null) throw new Error("this browser cannot draw on a canvas");
  const across = Math.round(width * devicePixelRatio);
  const down = Math.round(height * devicePixelRatio);
  if (canvas.width !== across || canvas.height !== down) {
    canvas.width = across;
    canvas.height = down;
  }
  canvas.style.width = `${String(width)}px`;
  canvas.style.height = `${String(height)}px`;
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

export function px(pixels: number): string {
  return `${String(pixels)}px`;
}
