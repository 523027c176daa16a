// A sortable table that keeps only the rows in sight in the document. It knows nothing of what its
// rows are: it asks its columns for each cell, and tells its owner what the user did.
import { type Child, attributed, button, el, fill, px } from "./dom";

const ROW_HEIGHT = 26;
const SPARE_ROWS = 6;

export interface Column<Row> {
  readonly key: string;
  readonly title: string;
  /** In pixels. The column without one takes the rest, and is aligned left. */
  readonly width?: number;
  readonly cell: (row: Row) => Child;
  readonly sortBy: (row: Row) => number | string;
}

export interface Order {
  readonly key: string;
  readonly reversed: boolean;
}

export interface TableListener<Row> {
  sort(order: Order): void;
  /** The cursor has moved to a row, by a click or a key. */
  pick?(row: Row): void;
  /** Enter or a double click. */
  open?(row: Row): void;
  /** Returns whether it has used the key. */
  press?(key: string, row: Row): boolean;
  aria?(row: Row): Record<string, string>;
}

/** The largest number first and names from A, unless reversed. */
export function sorted<Row>(rows: readonly Row[], columns: Column<Row>[], order: Order): Row[] {
  const column = columns.find(({ key }) => key === order.key);
  if (column === undefined) return [...rows];
  const direction = order.reversed ? -1 : 1;
  return rows
    .map((row) => ({ row, by: column.sortBy(row) }))
    .sort((a, b) => {
      const ascending = a.by < b.by ? -1 : a.by > b.by ? 1 : 0;
      return direction * (typeof a.by === "string" ? ascending : -ascending);
    })
    .map(({ row }) => row);
}

/** From `key` or `-key`, as in the URL, if there is such a column. Every table has `name`. */
export function orderOf(text: string, columns: { key: string }[], fallback: string): Order {
  const key = text.replace(/^-/, "");
  const exists = key === "name" || columns.some((column) => column.key === key);
  return exists ? { key, reversed: key !== text } : { key: fallback, reversed: false };
}

export function orderText({ key, reversed }: Order): string {
  return reversed ? `-${key}` : key;
}

let tablesMade = 0;

export class Table<Row> {
  readonly element = el("div", "table");
  private readonly head = attributed(el("div", "row head"), { role: "row" });
  private readonly body = attributed(el("div", "body"), { role: "rowgroup" });
  private readonly cursorId = `cursor-${String(tablesMade++)}`;
  private readonly drawn = new Map<number, HTMLElement>();
  private columns: Column<Row>[] = [];
  private rows: readonly Row[] = [];
  private cursor = -1;

  constructor(
    label: string,
    private readonly listener: TableListener<Row>,
  ) {
    const role = listener.aria === undefined ? "grid" : "treegrid";
    attributed(this.element, { role, "aria-label": label, tabindex: "0" });
    this.element.setAttribute("aria-activedescendant", this.cursorId);
    this.element.append(this.head, this.body);
    const draw = (): void => {
      this.draw();
    };
    this.element.addEventListener("scroll", draw);
    new ResizeObserver(draw).observe(this.element);
    this.element.addEventListener("keydown", (event) => {
      if (event.target === this.element && this.press(event)) event.preventDefault();
    });
    this.body.addEventListener("click", (event) => {
      const y = event.clientY - this.body.getBoundingClientRect().top;
      this.element.focus();
      this.moveTo(Math.floor(y / ROW_HEIGHT));
      if (event.detail === 2) this.openRow();
    });
  }

  show(columns: Column<Row>[], order: Order, rows: readonly Row[], cursor: number): void {
    this.columns = columns;
    this.rows = rows;
    this.cursor = cursor;
    const widths = columns.map(({ width }) => (width === undefined ? "minmax(0, 1fr)" : px(width)));
    const narrowest = columns.reduce((sum, { width }) => sum + (width ?? 220), 0);
    this.element.style.setProperty("--columns", widths.join(" "));
    this.element.style.setProperty("--narrowest", px(narrowest));
    this.element.setAttribute("aria-rowcount", String(rows.length + 1));
    const hadFocus = this.head.contains(document.activeElement);
    fill(this.head, ...columns.map((column) => this.heading(column, order)));
    if (hadFocus) this.head.querySelector<HTMLElement>("[aria-sort] button")?.focus();
    this.body.style.height = px(rows.length * ROW_HEIGHT);
    this.body.replaceChildren();
    this.drawn.clear();
    this.draw();
  }

  moveTo(index: number): void {
    const cursor = Math.max(0, Math.min(this.rows.length - 1, index));
    const row = this.rows[cursor];
    if (row === undefined) return;
    this.cursor = cursor;
    this.reveal();
    this.listener.pick?.(row);
  }

  /** Scrolls no farther than brings the cursor into sight. */
  reveal(): void {
    const top = this.cursor * ROW_HEIGHT;
    const lowest = top + ROW_HEIGHT + this.head.offsetHeight - this.element.clientHeight;
    this.element.scrollTop = Math.min(top, Math.max(lowest, this.element.scrollTop));
    this.draw();
  }

  private heading({ key, title, width }: Column<Row>, order: Order): HTMLElement {
    const sort = (): void => {
      this.listener.sort({ key, reversed: key === order.key && !order.reversed });
    };
    const cell = el("div", width === undefined ? "wide" : "", button("", sort, title));
    const ascending = order.reversed !== (width === undefined);
    if (key === order.key) cell.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    return attributed(cell, { role: "columnheader" });
  }

  private openRow(): void {
    const row = this.rows[this.cursor];
    if (row !== undefined) this.listener.open?.(row);
  }

  private press({ key, altKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
    if (altKey || ctrlKey || metaKey) return false;
    const page = Math.floor(this.element.clientHeight / ROW_HEIGHT) - 2;
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      Home: -Infinity,
      End: Infinity,
    };
    const step = steps[key];
    const row = this.rows[this.cursor];
    if (step !== undefined) this.moveTo(this.cursor + step);
    else if (key === "Enter") this.openRow();
    else return row !== undefined && (this.listener.press?.(key, row) ?? false);
    return true;
  }

  private draw(): void {
    const first = Math.max(0, Math.floor(this.element.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const end = first + Math.ceil(this.element.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
    for (const [index, line] of this.drawn) {
      if (index >= first && index < end) continue;
      line.remove();
      this.drawn.delete(index);
    }
    this.rows.slice(first, end).forEach((row, offset) => {
      const index = first + offset;
      const line = this.drawn.get(index) ?? this.addLine(row, index);
      line.id = index === this.cursor ? this.cursorId : "";
      line.setAttribute("aria-selected", String(index === this.cursor));
    });
  }

  private addLine(row: Row, index: number): HTMLElement {
    const cells = this.columns.map(({ cell, width }) =>
      attributed(el("div", width === undefined ? "wide" : "", cell(row)), { role: "gridcell" }),
    );
    const line = el("div", "row", ...cells);
    attributed(line, { role: "row", "aria-rowindex": String(index + 2) });
    attributed(line, this.listener.aria?.(row) ?? {});
    line.style.top = px(index * ROW_HEIGHT);
    this.body.append(line);
    this.drawn.set(index, line);
    return line;
  }
}
