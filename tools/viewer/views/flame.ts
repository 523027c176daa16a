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
    const graph = new FlameGraph((branch) => {
      const start = performance.now();
      store.go({ zoom: pathText(branch.path) });
      performance.measure("dunlin-zoom", { start });
    });
    element.append(graph.element);
    return (scene) => {
      const isInverted = scene.state.invert !== "";
      graph.show({
        zoomed: treeOf(scene, isInverted).descend(parsePath(scene.state.zoom), scene.value),
        value: scene.value,
        name: (branch) => scene.nameOf(branch.symbol),
        colour: colouring(scene),
        describe: (branch) => describe(scene, branch, isInverted),
      });
    };
  },
};
