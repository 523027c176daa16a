// The keys that work everywhere, and the help that lists all keys.
import type { Time } from "../data";
import { type Period, periodOfBuckets } from "../model/period";
import { attributed, button, el } from "../widgets/dom";
import { type Change, type State, timeChange } from "./state";

const HELP = [
  ["1 … 8", "The views, from left to right"],
  ["/", "Search: any part of a name, where * is anything and | means or"],
  ["e v l", "The next event, value or level"],
  ["i", "Invert: start from where the stacks end"],
  ["+ -", "Halve or double the chosen time"],
  ["[ ]", "Move the chosen time"],
  ["↑ ↓ ← →", "Move among frames or rows, and open or close a row"],
  ["Enter", "Zoom to a frame, or open a row's flame graph"],
  ["Backspace", "Zoom out by one frame"],
  ["Esc", "Undo the search, the zoom, the request or site, the time, the thread"],
  ["t", "Light or dark"],
  ["?", "This help"],
];

export function showHelp(): void {
  const rows = HELP.flatMap(([keys, meaning]) => [
    el(
      "dt",
      "",
      ...keys.split(" ").flatMap((key) => [key === "…" ? key : el("kbd", "", key), " "]),
    ),
    el("dd", "", meaning),
  ]);
  const close = button(
    "plain",
    () => {
      dialog.close();
    },
    "Close",
  );
  const note = el(
    "p",
    "faint",
    "The address holds what you have chosen, so a link shows the same, and Back works.",
  );
  const dialog = el(
    "dialog",
    "",
    el("div", "titled", el("h2", "", "Keys"), close),
    el("dl", "facts", ...rows),
    note,
  );
  dialog.addEventListener("close", () => {
    dialog.remove();
  });
  document.body.append(attributed(dialog, { "aria-label": "Keys" }));
  dialog.showModal();
}

/** Gives up the narrowest of the choices. */
export function widened(state: State): Change {
  if (state.search !== "") return { search: "" };
  if (state.zoom !== "") return { zoom: "" };
  if (state.only !== "") return { only: "" };
  if (state.from !== "" || state.to !== "") return { from: "", to: "" };
  return { thread: "", jvm: "" };
}

/** Scales the chosen time about its middle, and moves it by so many of its lengths. */
export function movedTime(
  time: Time,
  { first, end }: Period,
  scale: number,
  shift: number,
): Change {
  const all = Math.ceil(time.count / time.step);
  const [start, length] = [first / time.step, Math.ceil((end - first) / time.step)];
  const newLength = Math.max(1, Math.min(all, Math.round(length * scale)));
  const wanted = start + Math.trunc((length - newLength) / 2) + shift * length;
  const newStart = Math.max(0, Math.min(all - newLength, wanted));
  return timeChange(
    periodOfBuckets(time, newStart * time.step, (newStart + newLength) * time.step),
  );
}

/** `actionFor` says what a key does, if anything. Typing and the browser's own keys are left alone. */
export function listenForKeys(actionFor: (key: string) => (() => void) | undefined): void {
  addEventListener("keydown", (event) => {
    const { target, key } = event;
    const hasModifier = (event.ctrlKey && !event.getModifierState("AltGraph")) || event.metaKey;
    const isTyping = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
    if (hasModifier || (event.altKey && /^\w$/.test(key)) || (isTyping && key !== "Escape")) return;
    const action = document.querySelector("dialog") === null ? actionFor(key) : undefined;
    if (action === undefined) return;
    event.preventDefault();
    action();
  });
}
