import type { Scene } from "../app/scene";
import { parsePath, pathText } from "../app/state";
import { colouring } from "../flame/colours";
import { describe } from "../flame/description";
import { FlameGraph } from "../flame/graph";
import { treeOf } from "./trees";
import { EXPLORING, type EventView } from "./view";

export const flameView: EventView = {
  key: "flame",
  title: "Flame graph",
  controls: [...EXPLORING, "invert"],
  hasLegend: true,
  events: (data) => data.events,

  create(element, store) {
    let shown: Scene;
    const graph = new FlameGraph((branch) => {
      const start = performance.now();
      store.go({ zoom: pathText(branch.path, shown.keys) });
      performance.measure("dunlin-zoom", { start });
    });
    element.append(graph.element);
    return (scene) => {
      shown = scene;
      const zoom = parsePath(scene.state.zoom, scene.keys);
      const isInverted = scene.state.invert !== "";
      graph.show({
        zoomed: treeOf(scene, isInverted).descend(zoom, scene.value),
        value: scene.value,
        name: (branch) => scene.nameOf(branch.symbol),
        colour: colouring(scene),
        describe: (branch) => describe(scene, branch, isInverted),
      });
    };
  },
};
