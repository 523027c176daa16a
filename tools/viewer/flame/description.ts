// What the tooltip says of a box.
import type { Scene } from "../app/scene";
import type { Comparison } from "../data";
import type { Branch } from "../model/branch";
import { differenceOf } from "../model/difference";
import { PERCENTILES } from "../model/latency";
import { valueNamed } from "../model/profile";
import { inFull } from "../text/amounts";
import { change, count, duration, share } from "../text/human";
import { type Child, el, facts } from "../widgets/dom";
import { swatch } from "../widgets/figures";
import { KIND_TITLES, kindOf } from "./colours";

type Fact = [string, Child];

function compared(scene: Scene, comparison: Comparison, { total }: Branch): Fact[] {
  const { before, after, trend } = differenceOf(comparison, total);
  const said = (amount: number): string => `${inFull(scene.type)(amount)} ${comparison.per}`;
  const doubt = trend === "noise" ? ", within noise" : "";
  return [
    ["Before", said(before)],
    ["After", said(after)],
    ["Change", el("span", trend, change(before, after), doubt)],
  ];
}

function measured(scene: Scene, branch: Branch, isInverted: boolean): Fact[] {
  const { value, event } = scene;
  const said = (amount: number): string =>
    `${inFull(scene.type)(amount)}, ${share(amount, scene.total)}`;
  const pairs: Fact[] = [["Total", said(branch.total[value])]];
  if (isInverted || branch.parent === null) return pairs;
  pairs.push(["Self", branch.self[value] > 0 && said(branch.self[value])]);
  if (event.name !== "time") return pairs;
  const percentiles = scene.latencies
    ?.get(branch.symbol)
    ?.map((ns, i) => `${PERCENTILES[i].title} ${duration(ns)}`);
  const calls = valueNamed(event.values, "calls");
  pairs.push(["Calls", calls >= 0 && count(branch.self[calls])]);
  pairs.push(["From any caller", percentiles?.join(", ") ?? null]);
  return pairs;
}

export function describe(scene: Scene, branch: Branch, isInverted: boolean): Child[] {
  const { comparison } = scene.data;
  const kind = kindOf(scene, branch);
  return [
    el("strong", "name", scene.nameOf(branch.symbol)),
    facts(
      comparison === null
        ? measured(scene, branch, isInverted)
        : compared(scene, comparison, branch),
    ),
    branch.parent !== null &&
      el("div", "faint", comparison === null && swatch(kind), KIND_TITLES[kind]),
  ];
}
