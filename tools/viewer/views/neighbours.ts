// The callers and callees of the flat table's chosen row.
import type { Scene } from "../app/scene";
import { neighboursOf } from "../model/branch";
import { el, fill } from "../widgets/dom";
import type { Order } from "../widgets/table";
import { amountColumns, nameCell } from "./columns";
import { Outline } from "./outline";

const SIDES = [
  ["callers", "Called by"],
  ["callees", "Calls"],
] as const;

export class Neighbours {
  private readonly heading = el("h3");
  readonly element = el("aside", "", this.heading);
  private readonly outlines: Outline[];
  private order: Order = { key: "total", reversed: false };
  private shown: [Scene, number] | null = null;

  constructor(pick: (symbol: number) => void) {
    const sort = (order: Order): void => {
      this.order = order;
      if (this.shown !== null) this.show(...this.shown);
    };
    this.outlines = SIDES.map(
      ([, title]) =>
        new Outline(title, {
          sort,
          open: ({ symbol }) => {
            pick(symbol);
          },
        }),
    );
    this.element.append(...this.outlines.map(({ element }) => element));
  }

  show(scene: Scene, symbol: number): void {
    this.shown = [scene, symbol];
    const { catalogue, profile } = scene;
    const roots = catalogue.remember("neighbours", [profile, symbol], () =>
      neighboursOf(profile, symbol),
    );
    const columns = amountColumns(scene, "total").filter(({ key }) => key === "total");
    fill(this.heading, nameCell(scene, symbol));
    SIDES.forEach(([side, title], index) => {
      this.outlines[index].show({
        scene,
        root: roots[side],
        title,
        columns,
        order: this.order,
        opens: 0,
      });
    });
  }
}
