// The columns that the tables of amounts share.
import type { Scene } from "../app/scene";
import type { Comparison } from "../data";
import { KIND_TITLES } from "../flame/colours";
import { differenceOf } from "../model/difference";
import type { Amounts } from "../model/flat";
import { PERCENTILES } from "../model/latency";
import { valueNamed } from "../model/profile";
import { bare } from "../text/amounts";
import { change, duration, signed } from "../text/human";
import { endOfPackage, printable } from "../text/printable";
import { type Child, attributed, el } from "../widgets/dom";
import { shareBar, swatch } from "../widgets/figures";
import type { Column } from "../widgets/table";

type Part = "self" | "total";
const PART_TITLES = { self: "Self", total: "Total" };

export function numberColumn<Row>(
  key: string,
  title: string,
  amountOf: (row: Row) => number,
  format: (amount: number) => Child,
  width = 88,
): Column<Row> {
  const cell = (row: Row): Child =>
    amountOf(row) === 0 ? el("span", "faint", "–") : format(amountOf(row));
  return { key, title, width, cell, sortBy: amountOf };
}

function comparedColumns(scene: Scene, comparison: Comparison, part: Part): Column<Amounts>[] {
  const format = bare(scene.type);
  const side = (name: "before" | "after"): Column<Amounts> =>
    numberColumn(
      `${part}-${name}`,
      `${PART_TITLES[part]} ${name}`,
      (row) => differenceOf(comparison, row[part])[name],
      format,
      100,
    );
  const changed: Column<Amounts> = {
    key: part,
    title: `${PART_TITLES[part]} change`,
    width: 160,
    cell(row) {
      const { before, after, trend } = differenceOf(comparison, row[part]);
      if (before === after) return el("span", "faint", "–");
      const text = `${signed(after - before, format)} (${change(before, after)})`;
      return el("span", trend, trend === "noise" && "~ ", text);
    },
    // The largest real changes, and then the noise.
    sortBy(row) {
      const { before, after, trend } = differenceOf(comparison, row[part]);
      return trend === "noise" ? -1 / (1 + Math.abs(after - before)) : Math.abs(after - before);
    },
  };
  return [side("before"), side("after"), changed];
}

/** The column to sort by has the part's name as its key. */
export function amountColumns(
  scene: Scene,
  part: Part,
  title = PART_TITLES[part],
): Column<Amounts>[] {
  const { data, value, total } = scene;
  if (data.comparison !== null) return comparedColumns(scene, data.comparison, part);
  const amountOf = (row: Amounts): number => row[part][value];
  return [
    numberColumn(part, title, amountOf, bare(scene.type)),
    numberColumn(`${part}-share`, "%", amountOf, (amount) => shareBar(amount, total), 84),
  ];
}

/** For an exact timing its calls, and for memory and locks how many there were. */
export function countColumns({ event, value }: Scene, part: Part): Column<Amounts>[] {
  const index = Math.max(
    ...["calls", "objects", "count"].map((it) => valueNamed(event.values, it)),
  );
  const type = event.values[index];
  if (type === undefined || index === value || type.isLevel !== event.values[value].isLevel)
    return [];
  return [numberColumn(type.name, type.heading, (row) => row[part][index], bare(type), 100)];
}

export function latencyColumns({ latencies }: Scene): Column<Amounts>[] {
  if (latencies === null) return [];
  return PERCENTILES.map(({ key, title }, index) =>
    numberColumn(key, title, ({ symbol }) => latencies.get(symbol)?.[index] ?? 0, duration, 72),
  );
}

/** A name, with its package faint. */
export function nameText(name: string): HTMLElement {
  const shown = printable(name);
  const start = endOfPackage(shown);
  const element = el(
    "span",
    "name",
    el("span", "faint", shown.slice(0, start)),
    shown.slice(start),
  );
  return attributed(element, { title: name });
}

export function nameCell(scene: Scene, symbol: number): HTMLElement {
  const kind = scene.symbols.kinds[symbol];
  const name = nameText(scene.nameOf(symbol));
  name.classList.toggle("matched", scene.matches?.[symbol] === 1);
  return el("span", "", attributed(swatch(kind), { title: KIND_TITLES[kind] }), name);
}

export function nameColumn(scene: Scene, title: string): Column<Amounts> {
  return {
    key: "name",
    title,
    cell: ({ symbol }) => nameCell(scene, symbol),
    sortBy: ({ symbol }) => scene.nameOf(symbol),
  };
}

export const LEVEL_TITLES = { method: "Method", class: "Class", package: "Package" };
