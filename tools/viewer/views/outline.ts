// A tree as a table whose rows open and close.
import type { Scene } from "../app/scene";
import type { Branch } from "../model/branch";
import type { Amounts } from "../model/flat";
import { attributed, button, el, px } from "../widgets/dom";
import { type Column, type Order, Table, sorted } from "../widgets/table";
import { nameCell, nameColumn } from "./columns";

const INDENT = 12;
const DEEPEST_INDENT = 40;
/** How far a row opens by itself, along callees that have most of their caller's amount. */
const LONGEST_HOT_PATH = 200;

export interface Outlined {
  readonly scene: Scene;
  readonly root: Branch;
  readonly title: string;
  readonly columns: Column<Amounts>[];
  readonly order: Order;
  /** What is open at first: the way to the largest amounts, or so many of the largest top rows. */
  readonly opens: "hot path" | number;
}

export interface OutlineListener {
  sort(order: Order): void;
  open(branch: Branch): void;
}

export class Outline {
  private readonly table: Table<Branch>;
  private readonly opened = new Set<Branch>();
  private shown: Outlined | null = null;
  private rows: Branch[] = [];
  private cursor: Branch | null = null;

  /** `action` names what Enter does, on a button in the row. */
  constructor(
    label: string,
    private readonly listener: OutlineListener,
    private readonly action = "",
  ) {
    this.table = new Table<Branch>(label, {
      ...listener,
      pick: (branch) => (this.cursor = branch),
      press: (key, branch) => this.press(key, branch),
      aria: (branch) => ({
        "aria-level": String(branch.depth),
        ...(this.childrenOf(branch).length > 0 && {
          "aria-expanded": String(this.opened.has(branch)),
        }),
      }),
    });
  }

  get element(): HTMLElement {
    return this.table.element;
  }

  show(outlined: Outlined): void {
    const { root, scene, opens } = outlined;
    const before = this.shown;
    this.shown = outlined;
    if (before !== null && before.scene.data !== scene.data) {
      this.carryOver(before, outlined);
    } else if (root !== before?.root) {
      this.opened.clear();
      this.element.scrollTop = 0;
      if (opens === "hot path") this.openHotPath(root.largestFirst(scene.value)[0]);
      else for (const top of root.largestFirst(scene.value).slice(0, opens)) this.opened.add(top);
    }
    this.list();
  }

  /** Newer data has branches of its own for the same rows. */
  private carryOver(before: Outlined, after: Outlined): void {
    const [wasOpen, cursor] = [new Set(this.opened), this.cursor];
    this.opened.clear();
    const pairs = [[before.root, after.root]];
    for (const [old, branch] of pairs) {
      if (old === cursor) this.cursor = branch;
      if (old !== before.root && !wasOpen.has(old)) continue;
      this.opened.add(branch);
      const heirs = new Map(branch.children.map((it) => [after.scene.keys.of(it.symbol), it]));
      for (const child of old.children) {
        const heir = heirs.get(before.scene.keys.of(child.symbol));
        if (heir !== undefined) pairs.push([child, heir]);
      }
    }
  }

  private childrenOf(branch: Branch): readonly Branch[] {
    if (this.shown === null) return [];
    const { data, value } = this.shown.scene;
    return branch.children.filter(({ total }) => data.comparison !== null || total[value] > 0);
  }

  private openHotPath(start: Branch | undefined): void {
    const value = this.shown?.scene.value ?? 0;
    for (let at = start, steps = 0; at !== undefined && steps < LONGEST_HOT_PATH; steps++) {
      this.opened.add(at);
      const next: Branch | undefined = at.largestFirst(value)[0];
      at = next !== undefined && 2 * next.total[value] > at.total[value] ? next : undefined;
    }
  }

  private list(): void {
    if (this.shown === null) return;
    const { scene, root, title, order } = this.shown;
    const name = { ...nameColumn(scene, title), cell: (row: Branch) => this.nameCell(scene, row) };
    const columns = [...this.shown.columns, name];
    this.rows = [];
    const waiting = [root];
    for (let at = waiting.pop(); at !== undefined; at = waiting.pop()) {
      if (at !== root) this.rows.push(at);
      if (at !== root && !this.opened.has(at)) continue;
      for (const child of sorted(this.childrenOf(at), columns, order).reverse())
        waiting.push(child);
    }
    this.table.show(columns, order, this.rows, this.cursor ? this.rows.indexOf(this.cursor) : -1);
  }

  private nameCell(scene: Scene, branch: Branch): HTMLElement {
    const twisty = el("span", "twisty");
    // Very deep rows start again from the left, after their depth, so that names stay in sight.
    const indent = (branch.depth - 1) % DEEPEST_INDENT;
    twisty.style.marginLeft = px(indent * INDENT);
    twisty.addEventListener("click", (event) => {
      event.stopPropagation();
      this.cursor = branch;
      this.toggle(branch);
    });
    const open = (): void => {
      this.listener.open(branch);
    };
    const depth = branch.depth > DEEPEST_INDENT && el("span", "faint", `${String(branch.depth)} `);
    const action =
      this.action !== "" && attributed(button("link", open, this.action), { tabindex: "-1" });
    return el("span", "", twisty, depth, nameCell(scene, branch.symbol), action);
  }

  private toggle(branch: Branch): void {
    if (!this.opened.delete(branch)) this.openHotPath(branch);
    this.list();
  }

  private press(key: string, branch: Branch): boolean {
    const isOpen = this.opened.has(branch) && this.childrenOf(branch).length > 0;
    if (key === " " || key === (isOpen ? "ArrowLeft" : "ArrowRight")) this.toggle(branch);
    else if (key === "ArrowRight") this.table.moveTo(this.rows.indexOf(branch) + 1);
    else if (key !== "ArrowLeft") return false;
    else if (branch.depth > 1) this.table.moveTo(this.rows.findIndex((it) => it === branch.parent));
    return true;
  }
}
