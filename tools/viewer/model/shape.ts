// An event's tree at one level, without amounts, so that it serves for every time and thread.
// Node 0 is the root and parents come first: one pass down or up replaces any recursion.
// Siblings may share a symbol. They are merged when they are shown, in branch.ts.
import type { Frame, Tree } from "../data";
import type { Symbols } from "./symbols";

export const NO_SYMBOL = -1;
/** Bounds the work for each node under deep recursion. */
const LONGEST_END = 512;

export class Shape {
  readonly size: number;
  readonly parent: Int32Array;
  readonly symbol: Int32Array;
  readonly isInlined: Uint8Array;
  /** 0 where there is none. */
  readonly firstChild: Int32Array;
  readonly nextSibling: Int32Array;
  /** Where each node of the recorded tree went. */
  readonly placeOf: Int32Array;
  private outermostNodes: Uint8Array | null = null;

  constructor(
    tree: Tree,
    frames: readonly Frame[],
    readonly symbols: Symbols,
  ) {
    const most = tree.parent.length;
    this.parent = new Int32Array(most);
    this.symbol = new Int32Array(most).fill(NO_SYMBOL);
    this.isInlined = new Uint8Array(most);
    this.firstChild = new Int32Array(most);
    this.nextSibling = new Int32Array(most);
    this.placeOf = new Int32Array(most);
    let size = 1;
    for (let recorded = 1; recorded < most; recorded++) {
      const parent = this.placeOf[tree.parent[recorded]];
      const frame = tree.frame[recorded];
      const symbol = symbols.ofFrame[frame];
      if (symbol === this.symbol[parent] && this.foldsIntoItself(symbol)) {
        this.placeOf[recorded] = parent;
        continue;
      }
      const node = (this.placeOf[recorded] = size++);
      this.parent[node] = parent;
      this.symbol[node] = symbol;
      this.isInlined[node] = Number(symbols.level === "method" && frames[frame].kind === "inlined");
      this.nextSibling[node] = this.firstChild[parent];
      this.firstChild[parent] = node;
    }
    this.size = size;
  }

  /** 1 for the nodes with no caller of the same symbol: their totals count nothing twice. */
  get isOutermost(): Uint8Array {
    return (this.outermostNodes ??= this.findOutermost());
  }

  /** 1 for each recorded node whose stack ends with these names, the innermost first. */
  endingWith(names: readonly string[], skipsRelays: boolean): Uint8Array {
    const end = names.slice(0, LONGEST_END);
    return Uint8Array.from(this.placeOf, (leaf) => {
      let matched = 0;
      for (let node = leaf; node !== 0 && matched < end.length; node = this.parent[node]) {
        const symbol = this.symbol[node];
        if (this.symbols.names[symbol] === end[matched]) matched++;
        else if (!skipsRelays || !this.symbols.isRelay[symbol]) break;
      }
      return Number(matched === end.length);
    });
  }

  private foldsIntoItself(symbol: number): boolean {
    const kind = this.symbols.kinds[symbol];
    return this.symbols.level !== "method" && kind !== "mark" && kind !== "label";
  }

  private findOutermost(): Uint8Array {
    const outermost = new Uint8Array(this.size);
    const onPath = new Int32Array(this.symbols.names.length);
    for (let node = this.firstChild[0]; node !== 0;) {
      outermost[node] = Number(onPath[this.symbol[node]]++ === 0);
      let next = this.firstChild[node];
      for (; next === 0 && node !== 0; node = this.parent[node]) {
        onPath[this.symbol[node]]--;
        next = this.nextSibling[node];
      }
      node = next;
    }
    return outermost;
  }
}
