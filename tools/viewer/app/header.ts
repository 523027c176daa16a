// The title, and in plain sight what the recording cost and lost and what the page leaves out.
import type { PageData } from "../data";
import { healthOf } from "../model/health";
import { counted, share } from "../text/human";
import { type Child, attributed, button, el } from "../widgets/dom";

export interface HeaderActions {
  showRecording: () => void;
  toggleTheme: () => void;
  showHelp: () => void;
}

function chips({ info, notes, selectors }: PageData, open: () => void): Child[] {
  const chip = (text: string, isWarning = false, details: readonly string[] = []): HTMLElement =>
    attributed(button(isWarning ? "chip warning" : "chip", open, text), {
      title: details.join(" "),
    });
  const ofPage = [
    selectors !== "" && chip(`Only ${selectors}`),
    notes.length > 0 && chip(`${counted(notes.length, "note")} on this page`, false, notes),
  ];
  if (info === null) return ofPage;
  const { costNs, programNs, lost, warnings } = healthOf(info);
  const causes = lost.map(([cause]) => cause.replaceAll("_", " "));
  return [
    programNs > 0 && chip(`Cost ${share(costNs, programNs)} of CPU`),
    lost.length === 0 ? chip("Nothing lost") : chip(`Lost: ${causes.join(", ")}`, true),
    warnings.length > 0 && chip(counted(warnings.length, "warning"), true, warnings),
    ...ofPage,
  ];
}

export function bareHeader(): HTMLElement {
  return el("header", "", el("span", "brand", "dunlin"));
}

export function header(data: PageData, actions: HeaderActions): HTMLElement {
  const labelled = (label: string, act: () => void, sign: string): HTMLElement =>
    attributed(button("plain", act, sign), { "aria-label": label, title: label });
  const { comparison, title } = data;
  const heading =
    comparison === null ? [title] : [comparison.before.name, " → ", comparison.after.name];
  return el(
    "header",
    "",
    el("span", "brand", "dunlin"),
    el("h1", "", ...heading),
    el(
      "div",
      "health",
      ...chips(data, actions.showRecording),
      labelled("Light or dark", actions.toggleTheme, "◐"),
      labelled("Keys", actions.showHelp, "?"),
    ),
  );
}
