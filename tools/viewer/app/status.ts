// The line below a view: its total, the share that the search matches, and what to bear in mind.
import { differenceOf } from "../model/difference";
import { matchedAmount } from "../model/profile";
import { inFull } from "../text/amounts";
import { change, share } from "../text/human";
import { type Child, attributed, el, emptyState } from "../widgets/dom";
import type { Scene } from "./scene";

/** The exact amount is in the element's value. */
function amount(classes: string, exact: number, text: string): HTMLElement {
  return attributed(el("data", classes, el("strong", "", text)), { value: String(exact) });
}

function total(scene: Scene): HTMLElement {
  const { comparison } = scene.data;
  const format = inFull(scene.type);
  if (comparison === null) {
    const when = scene.type.isLevel ? " at the end" : " in all";
    return el("span", "", amount("total", scene.total, format(scene.total)), when);
  }
  const { before, after, trend } = differenceOf(
    comparison,
    scene.profile.total.map(([root]) => root),
  );
  const verdict = el("span", trend, change(before, after), trend === "noise" && ", within noise");
  const sides = [
    amount("before", before, format(before)),
    " → ",
    amount("after", after, format(after)),
  ];
  return el("span", "", ...sides, `${comparison.per && " "}${comparison.per}: `, verdict);
}

function matched({ matches, profile, value, total: all, type, event, data }: Scene): Child {
  if (matches === null || event.name === "span") return null;
  const found = matchedAmount(profile, value, matches);
  const inUnits = data.comparison === null && ` (${inFull(type)(found)})`;
  return el("span", "", amount("matched", found, share(found, all)), " matched", inUnits);
}

function caveat({ event: { histograms }, data: { time }, period, thread, jvm }: Scene): Child {
  if (histograms === null || time === null) return null;
  if (thread !== "" || jvm !== "") return el("span", "", "Percentiles are of all threads");
  const isAligned = (bucket: number): boolean =>
    bucket % histograms.step === 0 || bucket === time.count;
  return (
    !(isAligned(period.first) && isAligned(period.end)) &&
    el("span", "", "Percentiles cover a little more than the chosen time")
  );
}

export function statusOf(scene: Scene): Child[] {
  return [total(scene), matched(scene), caveat(scene)];
}

export function whyEmpty(scene: Scene): HTMLElement {
  const { event, subject, period, thread, jvm, type } = scene;
  const heading = `${event.title}: nothing to show`;
  if (subject?.kind === "request")
    return emptyState(heading, "No sample of this kind fell within this request.");
  const { selectors } = scene.data;
  if (event.cells.node.length === 0 && selectors !== "")
    return emptyState(heading, "Nothing matches ", el("code", "", selectors), ".");
  if (event.cells.node.length === 0)
    return emptyState(heading, "This was being recorded, but none occurred.");
  const limits = [
    !period.isWhole && "time",
    thread !== "" && "thread",
    jvm !== "" && "JVM",
    subject !== null && "site",
  ];
  const chosen = limits.filter((limit) => limit !== false).join(" and ");
  if (chosen === "")
    return emptyState(heading, `The value “${type.heading}” is zero. Try another.`);
  return emptyState(
    heading,
    `There is none for the chosen ${chosen}. `,
    el("kbd", "", "Esc"),
    " widens the choice.",
  );
}
