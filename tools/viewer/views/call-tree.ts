import type { Scene } from "../app/scene";
import { pathText } from "../app/state";
import { orderOf, orderText } from "../widgets/table";
import { LEVEL_TITLES, amountColumns, countColumns } from "./columns";
import { Outline } from "./outline";
import { treeOf } from "./trees";
import { EXPLORING, type EventView } from "./view";

export const callTreeView: EventView = {
  key: "tree",
  title: "Call tree",
  controls: [...EXPLORING, "invert"],
  events: (data) => data.events,

  create(element, store) {
    let shown: Scene;
    const outline = new Outline(
      "Call tree",
      {
        sort: (order) => {
          store.go({ sort: orderText(order) });
        },
        open: (branch) => {
          store.go({ view: "flame", zoom: pathText(branch.path, shown.keys), sort: "" });
        },
      },
      "Flame graph",
    );
    element.append(outline.element);
    return (scene) => {
      shown = scene;
      const isInverted = scene.state.invert !== "";
      const hasSelf = !isInverted && scene.data.comparison === null;
      const columns = [
        ...countColumns(scene, scene.event.name === "time" ? "self" : "total"),
        ...amountColumns(scene, "total"),
        ...(hasSelf ? amountColumns(scene, "self") : []),
      ];
      outline.show({
        scene,
        root: treeOf(scene, isInverted),
        title: LEVEL_TITLES[scene.level] + (isInverted ? ", then its callers" : ""),
        columns,
        order: orderOf(scene.state.sort, columns, "total"),
        opens: isInverted ? 0 : "hot path",
      });
    };
  },
};
