// Lies over the charts: dragging across it chooses a time, and it veils the rest.
import type { Time } from "../data";
import { type Period, periodBetween } from "../model/period";
import { el } from "../widgets/dom";

const SHORTEST_DRAG = 3;

export interface BrushListener {
  /** The bucket under the pointer, or null when it has left. */
  hover(bucket: Period | null, event: PointerEvent): void;
  preview(period: Period): void;
  choose(period: Period): void;
}

export class Brush {
  private readonly before = el("div", "before");
  private readonly after = el("div", "after");
  private readonly hair = el("div", "hair");
  readonly element = el("div", "brush", this.before, this.after, this.hair);
  private anchor: PointerEvent | null = null;
  private chosen: Period;

  constructor(
    private readonly time: Time,
    listener: BrushListener,
  ) {
    this.chosen = periodBetween(time, NaN, NaN);
    this.hair.hidden = true;
    this.element.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.anchor = event;
      this.element.setPointerCapture(event.pointerId);
    });
    this.element.addEventListener("pointermove", (event) => {
      const ms = this.msAt(event);
      const dragged = this.dragged(event);
      this.hair.hidden = dragged !== null;
      this.hair.style.left = this.percent(ms - time.fromMs);
      listener.hover(dragged === null ? periodBetween(time, ms, ms + 0.001, 1) : null, event);
      if (dragged === null) return;
      this.veil(dragged);
      listener.preview(dragged);
    });
    this.element.addEventListener("pointerup", (event) => {
      if (this.anchor === null) return;
      const period = this.dragged(event) ?? periodBetween(time, NaN, NaN);
      this.anchor = null;
      this.show(period);
      listener.preview(period);
      listener.choose(period);
    });
    this.element.addEventListener("pointercancel", () => {
      this.anchor = null;
      this.show(this.chosen);
      listener.preview(this.chosen);
    });
    this.element.addEventListener("pointerleave", (event) => {
      this.hair.hidden = true;
      listener.hover(null, event);
    });
  }

  show(period: Period): void {
    this.chosen = period;
    this.veil(period);
  }

  private veil({ fromMs, toMs, isWhole }: Period): void {
    this.before.hidden = this.after.hidden = isWhole;
    this.before.style.width = this.percent(fromMs - this.time.fromMs);
    this.after.style.width = this.percent(this.time.toMs - toMs);
  }

  private percent(ms: number): string {
    return `${String((100 * ms) / (this.time.toMs - this.time.fromMs))}%`;
  }

  private msAt({ clientX }: PointerEvent): number {
    const { left, width } = this.element.getBoundingClientRect();
    const { fromMs, toMs } = this.time;
    return Math.max(
      fromMs,
      Math.min(toMs - 0.5, fromMs + ((clientX - left) / width) * (toMs - fromMs)),
    );
  }

  private dragged(event: PointerEvent): Period | null {
    const { anchor } = this;
    if (anchor === null || Math.abs(event.clientX - anchor.clientX) < SHORTEST_DRAG) return null;
    const ends = [this.msAt(anchor), this.msAt(event)];
    return periodBetween(this.time, Math.min(...ends), Math.max(...ends));
  }
}
