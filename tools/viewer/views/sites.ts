// What was allocated or locked, by class, and below each class the code that did it.
import type { Scene } from "../app/scene";
import { onlySite } from "../app/subject";
import { orderOf, orderText } from "../widgets/table";
import { amountColumns, countColumns } from "./columns";
import { Outline } from "./outline";
import { treeOf } from "./trees";
import type { EventView } from "./view";

const TITLES: Record<string, string> = {
  alloc: "Class, then where it was allocated",
  live: "Class, then where it was allocated",
  nativemem: "Allocator, then its callers",
  lock: "Lock, then who waited for it",
};

export const sitesView: EventView = {
  key: "sites",
  title: "Sites",
  controls: ["event", "value", "thread", "level", "search"],
  events: (data) =>
    data.comparison === null ? data.events.filter(({ name }) => name in TITLES) : [],

  create(element, store) {
    let shown: Scene;
    const outline = new Outline(
      "Sites",
      {
        sort: (order) => {
          store.go({ sort: orderText(order) });
        },
        open: ({ path }) => {
          const only = onlySite(shown.catalogue, shown.level, path);
          store.go({
            view: "flame",
            event: shown.event.name,
            only,
            zoom: "",
            invert: "",
            sort: "",
          });
        },
      },
      "Flame graph",
    );
    element.append(outline.element);
    return (scene) => {
      shown = scene;
      const columns = [
        ...amountColumns(scene, "total", scene.type.heading),
        ...countColumns(scene, "total"),
      ];
      outline.show({
        scene,
        root: treeOf(scene, true),
        title: TITLES[scene.event.name],
        columns,
        order: orderOf(scene.state.sort, columns, "total"),
        opens: 1,
      });
    };
  },
};
