// A tree with the amounts of the chosen time and thread: what every view draws from.
import type { Cells, EventData, ValueType } from "../data";
import type { Shape } from "./shape";

export interface Selection {
  /** The buckets from `first` up to just before `end`. */
  readonly first: number;
  readonly end: number;
  /** 1 for each chosen thread and recorded node, or null for all. */
  readonly threads: Uint8Array | null;
  readonly nodes: Uint8Array | null;
}

/** Each column is by value, then by node. */
export interface Profile {
  readonly shape: Shape;
  readonly values: readonly ValueType[];
  readonly self: readonly Float64Array[];
  /** What a node adds to totals. It is `self`, but that a timed call's total has its GC pauses. */
  readonly own: readonly Float64Array[];
  readonly total: readonly Float64Array[];
}

export function addCells(
  shape: Shape,
  cells: Cells,
  value: number,
  chosen: Selection,
): Float64Array {
  const self = new Float64Array(shape.size);
  const { node, thread, bucket } = cells;
  const amounts = cells.values[value];
  const { first, end, threads, nodes } = chosen;
  for (let cell = 0; cell < amounts.length; cell++) {
    if (bucket[cell] < first || bucket[cell] >= end) continue;
    if (threads?.[thread[cell]] === 0 || nodes?.[node[cell]] === 0) continue;
    self[shape.placeOf[node[cell]]] += amounts[cell];
  }
  return self;
}

function withCallees({ size, parent }: Shape, own: Float64Array): Float64Array {
  const total = own.slice();
  for (let node = size - 1; node > 0; node--) total[parent[node]] += total[node];
  return total;
}

export function valueNamed(values: readonly ValueType[], name: string): number {
  return values.findIndex((value) => value.name === name);
}

export function profileOf(shape: Shape, { values, cells }: EventData, chosen: Selection): Profile {
  // A level's cells are changes, so its state at the end is the sum of all that came before.
  const self = values.map(({ isLevel }, value) =>
    addCells(shape, cells, value, isLevel ? { ...chosen, first: 0 } : chosen),
  );
  const paused = valueNamed(values, "gc-ns");
  const own = self.map((amounts, value) =>
    paused >= 0 && values[value].name === "ns"
      ? amounts.map((ns, node) => ns + self[paused][node])
      : amounts,
  );
  return { shape, values, self, own, total: own.map((amounts) => withCallees(shape, amounts)) };
}

/** The amount in stacks that hold a matching symbol. A stack counts once, however many it holds. */
export function matchedAmount(
  { shape, total }: Profile,
  value: number,
  matches: Uint8Array,
): number {
  const isCounted = new Uint8Array(shape.size);
  let amount = 0;
  for (let node = 1; node < shape.size; node++) {
    const above = isCounted[shape.parent[node]];
    isCounted[node] = above | matches[shape.symbol[node]];
    if (isCounted[node] > above) amount += total[value][node];
  }
  return amount;
}
