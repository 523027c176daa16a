// A card for each counter, with what it counted most.
import type { Scene } from "../app/scene";
import { pathText } from "../app/state";
import type { Store } from "../app/store";
import type { Branch } from "../model/branch";
import { count } from "../text/human";
import { button, el, fill } from "../widgets/dom";
import { grid, shareBar } from "../widgets/figures";
import { nameText } from "./columns";
import { treeOf } from "./trees";
import type { EventView } from "./view";

const MOST_ROWS = 10;
const MOST_CARDS = 200;

function card(scene: Scene, counter: Branch, store: Store): HTMLElement {
  const { value } = scene;
  const all = counter.total[value];
  const parts = counter.largestFirst(value);
  const rows = parts
    .slice(0, MOST_ROWS)
    .map(({ symbol, total }) => [
      nameText(scene.nameOf(symbol)),
      count(total[value]),
      shareBar(total[value], all),
    ]);
  const open = (): void => {
    const zoom = pathText(counter.path, scene.keys);
    store.go({ view: "flame", event: "counters", zoom, level: scene.level, only: "", invert: "" });
  };
  const more = parts.length > MOST_ROWS ? `and ${count(parts.length - MOST_ROWS)} more` : "";
  return el(
    "section",
    "card",
    el(
      "div",
      "titled",
      el("h3", "", scene.nameOf(counter.symbol)),
      el("span", "figure", count(all)),
    ),
    rows.length > 0 && grid(["", "Count", "Share"], rows),
    el("div", "titled", el("span", "faint", more), button("link", open, "Flame graph")),
  );
}

export const countersView: EventView = {
  key: "counters",
  title: "Counters",
  controls: ["thread"],
  events: (data) =>
    data.comparison === null ? data.events.filter(({ name }) => name === "counters") : [],

  create: (element, store) => (scene) => {
    const counters = treeOf(scene, false).largestFirst(scene.value);
    const cards = counters.slice(0, MOST_CARDS).map((counter) => card(scene, counter, store));
    const more = counters.length - MOST_CARDS;
    const rest = more > 0 && el("p", "faint", `The call tree has ${count(more)} more.`);
    fill(element, el("div", "sheet flush", el("div", "cards", ...cards), rest));
  },
};
