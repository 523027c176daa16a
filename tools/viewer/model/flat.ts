// Each symbol's amounts, wherever in the tree it is.
import type { Profile } from "./profile";

export interface Amounts {
  readonly symbol: number;
  /** By value. */
  readonly self: number[];
  readonly total: number[];
}

export function flatten({ shape, values, self, total }: Profile): Amounts[] {
  const rows = new Map<number, Amounts>();
  const isOutermost = shape.isOutermost;
  for (let node = 1; node < shape.size; node++) {
    const symbol = shape.symbol[node];
    let row = rows.get(symbol);
    if (row === undefined) {
      row = { symbol, self: values.map(() => 0), total: values.map(() => 0) };
      rows.set(symbol, row);
    }
    for (let value = 0; value < values.length; value++) {
      row.self[value] += self[value][node];
      row.total[value] += isOutermost[node] * total[value][node];
    }
  }
  return [...rows.values()].filter((row) => row.total.some((amount) => amount !== 0));
}
