// What was recorded, what that cost and lost, and what this page leaves out.
import type { Info, PageData } from "../data";
import { healthOf } from "../model/health";
import { count, duration, share } from "../text/human";
import { type Child, el, facts } from "../widgets/dom";
import type { ReportView } from "./view";

function card(title: string, figure: string, isWarning: boolean, ...content: Child[]): HTMLElement {
  const heading = el("div", "titled", el("h3", "", title), el("span", "figure", figure));
  return el("section", isWarning ? "card warning" : "card", heading, ...content);
}

function list(sentences: readonly string[]): HTMLElement {
  return el("ul", "", ...sentences.map((sentence) => el("li", "", sentence)));
}

function healthCards(info: Info): Child[] {
  const { costNs, programNs, lost, warnings } = healthOf(info);
  const cost = `The agent used ${duration(costNs)} of CPU, and the program ${duration(programNs)}.`;
  return [
    card("Cost", programNs > 0 ? share(costNs, programNs) : "", false, el("p", "", cost)),
    lost.length === 0
      ? card("Lost", "Nothing", false, el("p", "", "All that the agent took is in the recording."))
      : card(
          "Lost",
          "",
          true,
          facts(lost.map(([cause, times]) => [cause.replaceAll("_", " "), count(times)])),
        ),
    warnings.length > 0 && card("Warnings", "", true, list(warnings)),
  ];
}

function pageCard({ source, selectors, notes, comparison }: PageData): HTMLElement {
  const origin = facts([
    ["Made from", comparison === null && source],
    ["Before", comparison?.before.name ?? null],
    ["After", comparison?.after.name ?? null],
    ["Amounts are", comparison?.per ?? null],
    ["Only", selectors !== "" && el("code", "", selectors)],
  ]);
  return card(
    "This page",
    "",
    false,
    origin,
    list(notes.length > 0 ? notes : ["Nothing was coarsened or folded."]),
  );
}

export const recordingView: ReportView = {
  key: "about",
  title: "Recording",
  isOffered: () => true,

  render({ data }) {
    const { info } = data;
    const cards = el("div", "cards", ...(info === null ? [] : healthCards(info)), pageCard(data));
    const text = el("pre");
    for (const line of info?.text.split("\n") ?? []) text.append(el("div", "", line || " "));
    return el("div", "sheet", cards, text);
  },
};
