// A row for each method, class or package, beside the callers and callees of the chosen one.
import type { Scene } from "../app/scene";
import { numberIn } from "../app/state";
import { type Amounts, flatten } from "../model/flat";
import { el, emptyState } from "../widgets/dom";
import { type Column, type Order, Table, orderOf, orderText, sorted } from "../widgets/table";
import { LEVEL_TITLES, amountColumns, countColumns, latencyColumns, nameColumn } from "./columns";
import { Neighbours } from "./neighbours";
import { EXPLORING, type EventView } from "./view";

function columnsOf(scene: Scene): Column<Amounts>[] {
  const isTimed = scene.event.name === "time";
  const all = [
    ...(isTimed ? countColumns(scene, "self") : []),
    ...amountColumns(scene, "self"),
    ...amountColumns(scene, "total"),
    ...latencyColumns(scene),
    nameColumn(scene, LEVEL_TITLES[scene.level]),
  ];
  const leftOutForRoom = ["total-before", "total-after", isTimed ? "total-share" : ""];
  return all.filter(({ key }) => !leftOutForRoom.includes(key));
}

function rowsOf(scene: Scene, columns: Column<Amounts>[], order: Order): Amounts[] {
  const { catalogue, profile, matches, value, data } = scene;
  const all = catalogue.remember("flat", [profile], () => flatten(profile));
  const isListed = ({ symbol, total }: Amounts): boolean =>
    matches?.[symbol] !== 0 &&
    (total[value] > 0 || data.comparison !== null || scene.event.name === "time");
  return catalogue.remember("flat rows", [all, matches, value, orderText(order)], () =>
    sorted(all.filter(isListed), columns, order),
  );
}

export const flatView: EventView = {
  key: "table",
  title: "Table",
  controls: EXPLORING,
  events: (data) => data.events,

  create(element, store) {
    let shown: Scene;
    const table = new Table<Amounts>("Flat profile", {
      sort: (order) => {
        store.go({ sort: orderText(order) });
      },
      pick: ({ symbol }) => {
        store.amend({ row: String(shown.keys.of(symbol)) });
      },
    });
    const neighbours = new Neighbours((symbol) => {
      store.go({ row: String(shown.keys.of(symbol)), search: "" });
    });
    const both = el("div", "beside", table.element, neighbours.element);
    const nothing = emptyState(
      "No name matches",
      "The search takes any part of a name. * is anything, and | means or.",
    );
    element.append(both, nothing);
    return (scene) => {
      shown = scene;
      const columns = columnsOf(scene);
      const order = orderOf(scene.state.sort, columns, "self");
      const rows = rowsOf(scene, columns, order);
      both.hidden = rows.length === 0;
      nothing.hidden = rows.length > 0;
      if (rows.length === 0) return;
      const chosen = scene.keys.placeOf(numberIn(scene.state.row));
      const cursor = Math.max(
        0,
        rows.findIndex(({ symbol }) => symbol === chosen),
      );
      table.show(columns, order, rows, cursor);
      table.reveal();
      neighbours.show(scene, rows[cursor].symbol);
    };
  },
};
