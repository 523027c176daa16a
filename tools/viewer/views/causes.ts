// Where the time of a request went.
import type { Cause, SlowName, SlowRequest, Split } from "../data";
import { counted, duration, share } from "../text/human";
import { shortName } from "../text/printable";
import { type Child, el, facts } from "../widgets/dom";
import { legend, stackedBar, swatch } from "../widgets/figures";

const PARTS = [
  { key: "cpu_ns", colour: "cpu", title: "CPU" },
  { key: "lock_ns", colour: "lock", title: "Lock wait" },
  { key: "gc_ns", colour: "gc", title: "GC pause" },
  { key: "other_ns", colour: "waiting", title: "Other waiting" },
] as const;

export function splitBar(split: Split): HTMLElement {
  return stackedBar(PARTS.map(({ key, colour }) => [colour, split[key]]));
}

function explained(split: Split, causes: readonly Cause[], say: (ns: number) => string): Child[] {
  const parts = PARTS.filter(({ key }) => split[key] > 0);
  const items = causes.map(({ kind, text, ns, frames }) =>
    el(
      "li",
      "",
      el(
        "span",
        "",
        swatch(PARTS.find(({ colour }) => colour === kind)?.colour ?? "waiting"),
        say(ns),
      ),
      el("span", "", text),
      frames.length > 1 && el("span", "name faint", frames.map(shortName).join(" ← ")),
    ),
  );
  return [
    splitBar(split),
    legend(parts.map(({ key, colour, title }) => [colour, `${title} ${say(split[key])}`])),
    el("ol", "causes", ...items),
  ];
}

export function explainRequest(request: SlowRequest): Child[] {
  return [
    ...explained(request.split, request.causes, duration),
    facts([
      ["Within", request.parent],
      ["Thread", request.thread],
      ["Trace", request.trace !== null && el("span", "name", request.trace)],
      ...Object.entries(request.labels),
      ["State", request.running && "Still running when the range ended"],
    ]),
  ];
}

export function explainSlow({
  name,
  requests,
  threshold_ns,
  split,
  causes,
  ns,
}: SlowName): Child[] {
  const which = `${counted(requests, "kept request")} of ${shortName(name)} slower than ${duration(threshold_ns)}`;
  return [
    el("h3", "", "What the slow ones have in common"),
    el("p", "faint", `${which}, over the whole range`),
    ...explained(split, causes, (part) => share(part, ns)),
  ];
}
