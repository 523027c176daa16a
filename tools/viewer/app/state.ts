// What the user has chosen, and its spelling in the URL's fragment. All of it is text, and whoever
// reads a field falls back to its default when it makes no sense, so no fragment can do harm.
import type { Keys } from "../model/keys";
import type { Period } from "../model/period";

const DEFAULTS = {
  view: "",
  event: "",
  value: "",
  jvm: "",
  thread: "",
  level: "",
  /** Milliseconds since 1970. */
  from: "",
  to: "",
  /** One request, leak or site, as subject.ts spells it. */
  only: "",
  invert: "",
  search: "",
  zoom: "",
  sort: "",
  /** The chosen row of a table. */
  row: "",
  timeline: "",
};

export type State = Readonly<typeof DEFAULTS>;
export type Change = Partial<State>;

const FIELDS = Object.keys(DEFAULTS) as (keyof State)[];
const LONGEST_PATH = 1 << 17;

export function parseFragment(fragment: string): State {
  const given = new URLSearchParams(fragment.replace(/^#/, ""));
  const state = { ...DEFAULTS };
  for (const field of FIELDS) state[field] = given.get(field) ?? "";
  return state;
}

export function fragmentOf(state: State): string {
  const given = FIELDS.filter((field) => state[field] !== "").map((field) => [field, state[field]]);
  return `#${new URLSearchParams(given).toString()}`;
}

export function timeChange({ fromMs, toMs, isWhole }: Period): Change {
  return isWhole ? { from: "", to: "" } : { from: String(fromMs), to: String(toMs) };
}

/** A whole number, or NaN. */
export function numberIn(text: string): number {
  return /^\d{1,15}$/.test(text) ? Number(text) : NaN;
}

/** Symbols parted by dots, with `7*300` for a recursion. */
export function pathText(path: readonly number[], keys: Keys): string {
  const steps: string[] = [];
  for (let start = 0, end = 0; start < path.length; start = end) {
    while (end < path.length && path[end] === path[start]) end++;
    steps.push(String(keys.of(path[start])) + (end - start > 1 ? `*${String(end - start)}` : ""));
  }
  return steps.join(".");
}

export function parsePath(text: string, keys: Keys): number[] {
  const path: number[] = [];
  for (const step of text.split(".")) {
    const [key, times = 1] = step.split("*").map(numberIn);
    if (Number.isNaN(key)) break;
    for (let i = 0; i < times && path.length < LONGEST_PATH; i++) path.push(keys.placeOf(key));
  }
  return path;
}
