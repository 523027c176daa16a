// The flame graph as a control: scrolling, pointing, zooming and keys. The canvas is only as tall as
// the window and stays in place, while an empty element behind it gives the scroll bar its length.
import type { Branch } from "../model/branch";
import { type Child, attributed, el, fill, px, sharpContext } from "../widgets/dom";
import { hideTooltip, showTooltip } from "../widgets/tooltip";
import { type Box, Layout } from "./layout";
import { type Look, ROW_HEIGHT, paint, topOf } from "./paint";

const ROWS_AHEAD = 8;

export interface Picture extends Look {
  readonly zoomed: Branch;
  readonly value: number;
  describe(branch: Branch): Child[];
}

export class FlameGraph {
  private readonly canvas = el("canvas");
  private readonly outline = el("div", "outline");
  private readonly extent = el("div", "extent", this.canvas, this.outline);
  private readonly spoken = attributed(el("div", "spoken"), { "aria-live": "polite" });
  readonly element = attributed(el("div", "flame", this.extent, this.spoken), {
    tabindex: "0",
    role: "application",
    "aria-label": "Flame graph. The arrow keys move, and Enter zooms.",
  });
  private picture: Picture | null = null;
  private layout: Layout | null = null;
  private cursor: Branch | null = null;
  private scrolled = 0;

  constructor(private readonly zoomTo: (branch: Branch) => void) {
    const redraw = (): void => {
      this.draw();
    };
    const leave = (): void => {
      this.point(undefined);
    };
    this.element.addEventListener("scroll", redraw);
    new ResizeObserver(redraw).observe(this.element);
    this.element.addEventListener("blur", leave);
    this.canvas.addEventListener("pointerleave", leave);
    this.canvas.addEventListener("pointermove", (event) => {
      this.point(this.boxUnder(event), event.clientX, event.clientY);
    });
    this.canvas.addEventListener("click", (event) => {
      const box = this.boxUnder(event);
      if (box !== undefined) zoomTo(box.branch);
    });
    this.element.addEventListener("keydown", (event) => {
      if (!event.altKey && !event.ctrlKey && !event.metaKey && this.press(event.key)) {
        event.preventDefault();
      }
    });
  }

  show(picture: Picture): void {
    const [was, is] = [this.picture?.zoomed, picture.zoomed];
    this.picture = picture;
    this.layout = null;
    this.cursor = picture.zoomed;
    this.point(undefined);
    // The browser forgets how far an element was scrolled when another view takes its place.
    if (this.element.scrollTop === 0) this.scrollTo(this.scrolled);
    if (was?.depth !== is.depth || was.symbol !== is.symbol) this.makeRoomBelow(is);
    this.draw();
  }

  /** Scrolls only if the zoomed frame is out of sight, or in the lower half. */
  private makeRoomBelow({ depth }: Branch): void {
    const { scrollTop, clientHeight } = this.element;
    const top = depth * ROW_HEIGHT;
    if (top >= scrollTop && top < scrollTop + clientHeight / 2) return;
    this.scrollTo(top - 3 * ROW_HEIGHT);
  }

  private scrollTo(top: number): void {
    this.extent.style.height = px(top + this.element.clientHeight);
    this.element.scrollTop = top;
  }

  private draw(): void {
    const { clientWidth, clientHeight, scrollTop } = this.element;
    if (this.picture === null || clientWidth === 0) return;
    this.scrolled = scrollTop;
    if (this.layout?.width !== clientWidth) {
      this.layout = new Layout(this.picture.zoomed, this.picture.value, clientWidth);
    }
    const rowsInSight = Math.ceil(clientHeight / ROW_HEIGHT);
    const rowsAbove = Math.ceil(scrollTop / ROW_HEIGHT);
    // The farther one has scrolled the farther it looks ahead, so any depth is soon reached.
    const ahead = ROWS_AHEAD + Math.max(0, rowsAbove - this.picture.zoomed.depth);
    this.layout.extendTo(rowsAbove + rowsInSight + ahead);
    this.extent.style.height = px(
      Math.max(this.layout.rows.length * ROW_HEIGHT, scrollTop + clientHeight),
    );
    const context = sharpContext(this.canvas, clientWidth, clientHeight);
    paint(context, this.layout, this.picture, scrollTop, clientHeight);
  }

  private boxUnder({ clientX, clientY }: MouseEvent): Box | undefined {
    const { left, top } = this.extent.getBoundingClientRect();
    return this.layout?.boxAt(Math.floor((clientY - top) / ROW_HEIGHT), clientX - left);
  }

  private point(box: Box | undefined, x = 0, y = 0): void {
    this.outline.hidden = box === undefined;
    this.canvas.classList.toggle("pointing", box !== undefined);
    if (box === undefined || this.picture === null) {
      hideTooltip();
      return;
    }
    const place = { left: px(box.x), top: px(topOf(box)), width: px(box.width) };
    Object.assign(this.outline.style, place);
    showTooltip(x, y, ...this.picture.describe(box.branch));
  }

  private press(key: string): boolean {
    const box = this.cursor === null ? undefined : this.layout?.boxOf(this.cursor);
    if (box === undefined || this.layout === null) return false;
    const { depth, parent } = box.branch;
    const row = this.layout.rows[depth];
    if (key === "Enter") this.zoomTo(box.branch);
    else if (key === "Backspace") this.zoomTo(this.layout.zoomed.parent ?? this.layout.zoomed);
    else if (key === "ArrowUp") this.moveTo(parent === null ? box : this.layout.boxOf(parent));
    else if (key === "ArrowDown") this.moveTo(this.layout.boxAt(depth + 1, box.x) ?? box);
    else if (key === "ArrowLeft") this.moveTo(row[row.indexOf(box) - 1] ?? box);
    else if (key === "ArrowRight") this.moveTo(row[row.indexOf(box) + 1] ?? box);
    else return false;
    return true;
  }

  private moveTo(box: Box | undefined): void {
    if (box === undefined || this.picture === null) return;
    this.cursor = box.branch;
    const lowest = topOf(box) + ROW_HEIGHT - this.element.clientHeight;
    this.element.scrollTop = Math.min(topOf(box), Math.max(lowest, this.element.scrollTop));
    const { left, top } = this.extent.getBoundingClientRect();
    this.point(box, left + box.x, top + topOf(box) + ROW_HEIGHT / 2);
    fill(this.spoken, ...this.picture.describe(box.branch));
  }
}
