// The sites that keep growing, and each part's share of the process's growth. The verdict is of the
// whole range. A chosen time ranks its sites by how they grew in that time.
import type { Catalogue } from "../app/catalogue";
import { periodOf } from "../app/scene";
import type { Store } from "../app/store";
import { leakTitle, onlyLeak } from "../app/subject";
import type { LeakRun, LeakSite, MemoryPart } from "../data";
import type { Period } from "../model/period";
import { addCells, valueNamed } from "../model/profile";
import { chooseThreads } from "../model/threads";
import { bytes, counted, signed } from "../text/human";
import { type Child, button, el } from "../widgets/dom";
import { grid, sparkline } from "../widgets/figures";
import { nameText } from "./columns";
import type { ReportView } from "./view";

const FRAMES_IN_SIGHT = 6;
const SOURCES = {
  heap: { event: "live", value: "bytes", noun: "object" },
  native: { event: "nativemem", value: "live-bytes", noun: "block" },
};
const PART_TITLES: Record<string, string> = {
  heap: "Java heap",
  jvm: "The JVM's own",
  metaspace: "Metaspace",
  code: "Code cache",
  stacks: "Thread stacks",
  compiler: "Compiler arenas",
  gc: "GC structures",
  other: "Other",
  native: "Tracked native",
  allocator: "Held by the allocator",
  files: "Mapped files",
  swap: "Swapped out",
  dunlin: "Dunlin",
  unexplained: "Unexplained",
};

/** The run's name if it is among the threads' JVMs, so that it can be chosen. */
function jvmOf({ data }: Catalogue, { name }: LeakRun): string {
  return data.leaks?.length !== 1 && data.threads.some(({ jvm }) => jvm === name) ? name : "";
}

function growthOf(catalogue: Catalogue, run: LeakRun, site: LeakSite, period: Period): number {
  const source = SOURCES[site.kind];
  const event = catalogue.event(source.event);
  const value = valueNamed(event?.values ?? [], source.value);
  if (period.isWhole || event === undefined || value < 0) return site.growth_bytes;
  const shape = catalogue.shape(event, "method");
  const threads = chooseThreads(catalogue.data.threads, jvmOf(catalogue, run), "");
  const chosen = { ...period, threads, nodes: shape.endingWith(site.stack, true) };
  return addCells(shape, event.cells, value, chosen).reduce((sum, change) => sum + change, 0);
}

function siteCard(
  site: LeakSite,
  rank: number,
  growth: number,
  isWhole: boolean,
  open: () => void,
): HTMLElement {
  const frames = (names: string[]): HTMLElement =>
    el("ol", "", ...names.map((name) => el("li", "", nameText(name))));
  const rest = site.stack.slice(FRAMES_IN_SIGHT);
  const pace = isWhole ? ` at ${bytes(site.bytes_per_second)}/s` : " in the chosen time";
  const live = `${bytes(site.live_bytes)} live in ${counted(site.count, SOURCES[site.kind].noun)} at the end`;
  const figure = el(
    "div",
    "",
    el("span", "figure", signed(growth, bytes)),
    pace,
    el("p", "faint", live),
  );
  return el(
    "section",
    "card",
    el(
      "div",
      "titled",
      el("h3", "", `${String(rank)}. `, leakTitle(site)),
      button("link", open, "Flame graph"),
    ),
    el("div", "titled", figure, sparkline(site.history)),
    frames(site.stack.slice(0, FRAMES_IN_SIGHT)),
    rest.length > 0 &&
      el("details", "", el("summary", "", counted(rest.length, "more frame")), frames(rest)),
  );
}

function partsOf(run: LeakRun): HTMLElement | null {
  const rows: Child[][] = [];
  const add = (key: string, part: MemoryPart | null, classes: string): void => {
    if (part === null) return;
    const growth = el("span", part.growing ? "grew" : "", signed(part.growth_bytes, bytes));
    const title = el("span", classes, PART_TITLES[key] ?? key);
    rows.push([
      title,
      bytes(part.start_bytes),
      bytes(part.end_bytes),
      growth,
      sparkline(part.history),
    ]);
  };
  add("Process", run.process, "");
  for (const [key, part] of Object.entries(run.parts)) {
    add(key, part, "part");
    if (key === "jvm")
      for (const inner of Object.entries(run.jvm_parts)) add(...inner, "part inner faint");
  }
  const headings = ["Memory, over the whole range", "Start", "End", "Growth", "Course"];
  return rows.length === 0 ? null : el("section", "card narrow", grid(headings, rows));
}

function runSection(
  catalogue: Catalogue,
  run: LeakRun,
  index: number,
  period: Period,
  store: Store,
): Child[] {
  const cards = run.sites
    .map((site, place) => ({ site, place, growth: growthOf(catalogue, run, site, period) }))
    .sort((a, b) => (period.isWhole ? 0 : b.growth - a.growth))
    .map(({ site, place, growth }, rank) =>
      siteCard(site, rank + 1, growth, period.isWhole, () => {
        const { event, value } = SOURCES[site.kind];
        const [only, jvm] = [onlyLeak(catalogue, index, place), jvmOf(catalogue, run)];
        store.go({ view: "flame", event, value, only, jvm, thread: "", zoom: "" });
      }),
    );
  return [
    el("div", "", el("h2", "", run.summary), el("p", "faint", run.name)),
    ...run.notes.map((note) => el("p", "", note)),
    cards.length > 0 && el("div", "cards", ...cards),
    partsOf(run),
  ];
}

export const leaksView: ReportView = {
  key: "leaks",
  title: "Leaks",
  isOffered: ({ leaks }) => leaks !== null && leaks.length > 0,

  render(catalogue, state, store) {
    const period = periodOf(catalogue.data, state);
    const runs = catalogue.data.leaks ?? [];
    return el(
      "div",
      "sheet",
      ...runs.flatMap((run, index) => runSection(catalogue, run, index, period, store)),
    );
  },
};
