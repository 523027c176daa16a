// What a flame graph or a table is restricted to: one request, one leak or one site. This is the
// meaning of the state's field `only`.
import type { EventData, LeakSite, Level, SlowRequest } from "../data";
import { LEVELS } from "../model/symbols";
import { duration } from "../text/human";
import { shortName } from "../text/printable";
import type { Catalogue } from "./catalogue";
import { numberIn, parsePath, pathText } from "./state";

export type Subject =
  | { kind: "request"; title: string; index: number; request: SlowRequest }
  | { kind: "stacks"; title: string; nodesIn(event: EventData): Uint8Array };

export function onlyRequest(catalogue: Catalogue, index: number): string {
  return `request.${String(catalogue.requestKeys.of(index))}`;
}

export function onlyLeak(catalogue: Catalogue, run: number, site: number): string {
  return ["leak", catalogue.leakRunKeys.of(run), catalogue.leakKeys(run).of(site)].join(".");
}

/** The path starts at the leaf. */
export function onlySite(catalogue: Catalogue, level: Level, path: readonly number[]): string {
  return `site.${level}.${pathText(path, catalogue.symbolKeys(level))}`;
}

export function leakTitle({ kind, stack, method }: LeakSite): string {
  const what = kind === "heap" ? shortName(stack[0] ?? "") : "Native memory";
  return method === null ? what : `${what} from ${shortName(method)}`;
}

export function subjectOf(catalogue: Catalogue, only: string): Subject | null {
  const { requests, leaks } = catalogue.data;
  const [kind, first = "", ...rest] = only.split(".");
  const stacks = (title: string, level: Level, end: string[]): Subject => ({
    kind: "stacks",
    title,
    nodesIn: (event) => catalogue.shape(event, level).endingWith(end, kind === "leak"),
  });

  const index = catalogue.requestKeys.placeOf(numberIn(first));
  const request = requests?.slowest[index];
  if (kind === "request" && request !== undefined) {
    const title = `${shortName(request.name)}, ${duration(request.ns)} at ${catalogue.clock.time(request.start_ms, 1)}`;
    return { kind, title, index, request };
  }
  const run = catalogue.leakRunKeys.placeOf(numberIn(first));
  const leak = leaks?.[run]?.sites[catalogue.leakKeys(run).placeOf(numberIn(rest.join(".")))];
  if (kind === "leak" && leak !== undefined) return stacks(leakTitle(leak), "method", leak.stack);

  const level = LEVELS.find((it) => it === first);
  if (kind !== "site" || level === undefined) return null;
  const { names } = catalogue.symbols(level);
  const path = parsePath(rest.join("."), catalogue.symbolKeys(level));
  if (path.length === 0 || path.some((symbol) => !(symbol in names))) return null;
  const end = path.map((symbol) => names[symbol]);
  return stacks(
    end.slice(0, 3).map(shortName).join(" ← ") + (end.length > 3 ? " ← …" : ""),
    level,
    end,
  );
}
