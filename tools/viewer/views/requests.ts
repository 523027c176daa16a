// Percentiles for each name, and the slowest requests of the chosen time with their causes.
import type { Scene } from "../app/scene";
import { numberIn } from "../app/state";
import type { Store } from "../app/store";
import { onlyRequest } from "../app/subject";
import type { SlowRequest } from "../data";
import { PERCENTILES } from "../model/latency";
import { valueNamed } from "../model/profile";
import { isChosen } from "../model/threads";
import { count, duration } from "../text/human";
import { matcher } from "../text/pattern";
import { shortName } from "../text/printable";
import { type Child, button, el, emptyState, fill } from "../widgets/dom";
import { grid } from "../widgets/figures";
import { type Column, Table, orderOf, orderText, sorted } from "../widgets/table";
import { explainRequest, explainSlow, splitBar } from "./causes";
import { nameText, numberColumn } from "./columns";
import { treeOf } from "./trees";
import type { EventView } from "./view";

const MOST_NAMES = 1000;

interface Row {
  readonly index: number;
  readonly request: SlowRequest;
}

function percentilesByName(scene: Scene): HTMLElement {
  const counts = valueNamed(scene.event.values, "count");
  const seconds = Math.max(1, scene.period.toMs - scene.period.fromMs) / 1000;
  const names = treeOf(scene, false).largestFirst(counts).slice(0, MOST_NAMES);
  const rows = names.map(({ symbol, total }) => [
    nameText(scene.nameOf(symbol)),
    count(total[counts]),
    total[counts] / seconds < 100
      ? (total[counts] / seconds).toPrecision(3)
      : count(total[counts] / seconds),
    ...(scene.latencies?.get(symbol)?.map(duration) ?? []),
  ]);
  return grid(["Name", "Count", "Per second", ...PERCENTILES.map(({ title }) => title)], rows);
}

function rowsOf({ data, period, thread, jvm, state }: Scene): Row[] {
  const matches = matcher(state.search) ?? (() => true);
  const isListed = ({ request: it }: Row): boolean =>
    (period.isWhole || (it.start_ms < period.toMs && it.start_ms + it.ns / 1e6 >= period.fromMs)) &&
    isChosen(it.thread, thread) &&
    (jvm === "" || jvm.includes(`run ${it.jvm.slice(0, 8)}`)) &&
    [
      it.name,
      it.trace ?? "",
      ...Object.entries(it.labels).map((label) => label.join(":")),
      ...it.causes.map(({ text }) => text),
    ].some(matches);
  return (data.requests?.slowest ?? [])
    .map((request, index) => ({ request, index }))
    .filter(isListed);
}

function columnsOf({ catalogue }: Scene): Column<Row>[] {
  const cause = ({ request }: Row): string => request.causes[0]?.text ?? "";
  return [
    numberColumn("took", "Took", ({ request }) => request.ns, duration, 80),
    {
      key: "cpu",
      title: "Split",
      width: 110,
      cell: ({ request }) => splitBar(request.split),
      sortBy: ({ request }) => request.split.cpu_ns / request.ns,
    },
    numberColumn(
      "start",
      "Started",
      ({ request }) => request.start_ms,
      (ms) => catalogue.clock.time(ms, 1),
      104,
    ),
    {
      key: "name",
      title: "Slowest requests, and their main cause",
      cell: (row) =>
        el(
          "span",
          "",
          el("span", "name", shortName(row.request.name)),
          el("span", "faint", "  ", cause(row)),
        ),
      sortBy: (row) => `${row.request.name} ${cause(row)}`,
    },
  ];
}

function openFlameGraph({ catalogue }: Scene, store: Store, { index }: Row): void {
  store.go({
    view: "flame",
    only: onlyRequest(catalogue, index),
    event: "wall",
    value: "ns",
    zoom: "",
    sort: "",
    search: "",
  });
}

function detailsOf(scene: Scene, row: Row, store: Store): Child[] {
  const { request } = row;
  const open = (): void => {
    openFlameGraph(scene, store, row);
  };
  const slow = scene.data.requests?.slow.find(({ name }) => name === request.name);
  return [
    el(
      "div",
      "titled",
      el("span", "figure", duration(request.ns)),
      button("plain", open, "Flame graph"),
    ),
    nameText(request.name),
    ...explainRequest(request),
    slow !== undefined && slow.requests > 1 && el("section", "card", ...explainSlow(slow)),
  ];
}

export const requestsView: EventView = {
  key: "requests",
  title: "Requests",
  controls: ["thread", "search"],
  events: ({ requests }) => (requests === null ? [] : [requests.spans]),

  create(element, store) {
    let shown: Scene;
    const table = new Table<Row>("Slowest requests", {
      sort: (order) => {
        store.go({ sort: orderText(order) });
      },
      pick: ({ index }) => {
        store.amend({ row: String(shown.catalogue.requestKeys.of(index)) });
      },
      open: (row) => {
        openFlameGraph(shown, store, row);
      },
    });
    const names = el("div", "sheet flush summary");
    const details = el("div", "sheet");
    const both = el("div", "beside", table.element, el("aside", "", details));
    const nothing = emptyState(
      "No slow request here",
      "The page keeps the slowest of each part of the range. Widen the time or the search.",
    );
    element.append(names, both, nothing);
    return (scene) => {
      shown = scene;
      fill(names, percentilesByName(scene));
      const columns = columnsOf(scene);
      const order = orderOf(scene.state.sort, columns, "took");
      const rows = sorted(rowsOf(scene), columns, order);
      both.hidden = rows.length === 0;
      nothing.hidden = rows.length > 0;
      if (rows.length === 0) return;
      const chosen = scene.catalogue.requestKeys.placeOf(numberIn(scene.state.row));
      const cursor = Math.max(
        0,
        rows.findIndex(({ index }) => index === chosen),
      );
      table.show(columns, order, rows, cursor);
      table.reveal();
      fill(details, ...detailsOf(scene, rows[cursor], store));
    };
  },
};
