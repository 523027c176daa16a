// Trees as they are shown: callees below callers, or the other way round. A branch stands for a set
// of a profile's nodes and finds its children when first asked, so the work follows what is looked
// at. That matters most when inverted, where the whole tree has nodes × depth branches.
import type { Profile } from "./profile";
import { NO_SYMBOL } from "./shape";

/** Whether there is an amount of any value at a node. */
function holdsAny(columns: readonly Float64Array[], node: number): boolean {
  for (const column of columns) if (column[node] !== 0) return true;
  return false;
}

export abstract class Branch {
  readonly depth: number;
  /** By value. */
  readonly total: number[];
  readonly self: number[];
  /** The part of the total in which this frame was inlined. */
  readonly inlined: number[];
  private found: Branch[] | null = null;
  private sortedBy = -1;

  constructor(
    protected readonly profile: Profile,
    readonly symbol: number,
    readonly parent: Branch | null,
  ) {
    this.depth = parent === null ? 0 : parent.depth + 1;
    this.total = profile.values.map(() => 0);
    this.self = this.total.slice();
    this.inlined = this.total.slice();
  }

  get children(): readonly Branch[] {
    return (this.found ??= this.findChildren());
  }

  /** Sorts in place: the result holds until the next call. */
  largestFirst(value: number): readonly Branch[] {
    this.found ??= this.findChildren();
    if (this.sortedBy !== value) {
      this.found.sort((a, b) => b.total[value] - a.total[value] || a.symbol - b.symbol);
    }
    this.sortedBy = value;
    return this.found;
  }

  /** The symbols from the root's child down to here. */
  get path(): number[] {
    const path = this.parent === null ? [] : [this.symbol];
    for (let at = this.parent; at?.parent; at = at.parent) path.push(at.symbol);
    return path.reverse();
  }

  /** Follows a path as far as it leads to branches that have some of the value. */
  descend(path: readonly number[], value: number): Branch {
    let at: Branch | null = null;
    for (const symbol of path) {
      const next: Branch | undefined = (at ?? this).children.find((it) => it.symbol === symbol);
      if (next === undefined || next.total[value] <= 0) break;
      at = next;
    }
    return at ?? this;
  }

  /** Adds the amounts at `origin`, for a frame that lies at `node`. */
  protected count(totals: readonly Float64Array[], origin: number, node: number): void {
    const isInlined = this.profile.shape.isInlined[node];
    for (let value = 0; value < totals.length; value++) {
      this.total[value] += totals[value][origin];
      this.self[value] += this.profile.self[value][origin];
      this.inlined[value] += isInlined * totals[value][origin];
    }
  }

  protected abstract findChildren(): Branch[];
}

class Callee extends Branch {
  private nodes: number[] = [];

  add(node: number): void {
    this.nodes.push(node);
    this.count(this.profile.total, node, node);
  }

  protected findChildren(): Branch[] {
    const { shape, total } = this.profile;
    const children = new Map<number, Callee>();
    for (const parent of this.nodes) {
      for (let node = shape.firstChild[parent]; node !== 0; node = shape.nextSibling[node]) {
        if (!holdsAny(total, node)) continue;
        const symbol = shape.symbol[node];
        let child = children.get(symbol);
        if (child === undefined)
          children.set(symbol, (child = new Callee(this.profile, symbol, this)));
        child.add(node);
      }
    }
    this.nodes = [];
    return [...children.values()];
  }
}

/** Carries the amounts of the nodes where its paths began up their stacks. */
class Caller extends Branch {
  /** Pairs: the node where a path began, and the node that it reaches next. */
  private steps: number[] = [];

  constructor(
    profile: Profile,
    symbol: number,
    parent: Branch | null,
    private readonly carried: readonly Float64Array[],
  ) {
    super(profile, symbol, parent);
  }

  add(origin: number, node: number, next: number): void {
    if (next !== 0) this.steps.push(origin, next);
    this.count(this.carried, origin, node);
  }

  protected findChildren(): Branch[] {
    const { shape } = this.profile;
    const children = new Map<number, Caller>();
    for (let step = 0; step < this.steps.length; step += 2) {
      const node = this.steps[step + 1];
      const symbol = shape.symbol[node];
      let child = children.get(symbol);
      if (child === undefined) {
        child = new Caller(this.profile, symbol, this, this.carried);
        children.set(symbol, child);
      }
      child.add(this.steps[step], node, shape.parent[node]);
    }
    this.steps = [];
    return [...children.values()];
  }
}

export function callTree(profile: Profile): Branch {
  const root = new Callee(profile, NO_SYMBOL, null);
  root.add(0);
  return root;
}

/** The root's children are the frames in which stacks end, and theirs are their callers. */
export function invertedTree(profile: Profile): Branch {
  const root = new Caller(profile, NO_SYMBOL, null, profile.own);
  for (let node = 0; node < profile.shape.size; node++) {
    if (holdsAny(profile.own, node)) root.add(node, 0, node);
  }
  return root;
}

/** Who called a symbol and what it called. Under recursion, the outermost call stands for all. */
export function neighboursOf(
  profile: Profile,
  symbol: number,
): Record<"callers" | "callees", Branch> {
  const { shape, total } = profile;
  const callers = new Caller(profile, symbol, null, total);
  const callees = new Callee(profile, symbol, null);
  const isOutermost = shape.isOutermost;
  for (let node = 1; node < shape.size; node++) {
    if (shape.symbol[node] !== symbol || isOutermost[node] === 0 || !holdsAny(total, node))
      continue;
    callers.add(node, node, shape.parent[node]);
    callees.add(node);
  }
  return { callers, callees };
}
