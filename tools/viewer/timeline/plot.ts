// One track as a uPlot chart. The brush over the charts does all the pointing.
import uPlot from "uplot";
import type { Time } from "../data";
import type { Clock } from "../text/clock";
import { themeColour } from "../widgets/dom";
import type { Track } from "./tracks";

const HEIGHT = 36;
const AXIS_HEIGHT = 20;
const DAY_MS = 86_400_000;
const TICKS_MS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count * 1000, count * 60_000]),
  ...[1, 2, 3, 6, 12].map((hours) => hours * 3_600_000),
  ...[1, 2, 7, 30, 365, 3650].map((days) => days * DAY_MS),
].sort((a, b) => a - b);

/** The charts' x is local time, so that ticks fall on the zone's whole hours. */
function timeAxis(clock: Clock): uPlot.Axis {
  const label = (local: number, step: number): string =>
    local % DAY_MS === 0 && step >= 3_600_000
      ? clock.date(local - clock.offsetMs)
      : clock.time(local - clock.offsetMs, step);
  return {
    size: AXIS_HEIGHT,
    gap: 2,
    space: 110,
    incrs: TICKS_MS,
    font: `11px ${themeColour("sans")}`,
    stroke: themeColour("faint"),
    grid: { show: false },
    ticks: { size: 4, width: 1, stroke: themeColour("faint") },
    border: { show: true, width: 1, stroke: themeColour("line") },
    // A label at either end would be cut in half.
    values: (chart, ticks, _axis, _space, step) =>
      ticks.map((local) => {
        const x = chart.valToPos(local, "x");
        return x < 36 || x > chart.width - 36 ? "" : label(local, step);
      }),
  };
}

export function plot(
  holder: HTMLElement,
  track: Track,
  time: Time,
  clock: Clock,
  hasAxis: boolean,
): uPlot {
  const colour = themeColour(track.colour);
  const edges = Array.from(
    { length: time.count + 1 },
    (_, bucket) =>
      clock.offsetMs +
      Math.max(time.fromMs, Math.min(time.toMs, time.startMs + bucket * time.widthMs)),
  );
  const series = track.lines.map((_, index): uPlot.Series => ({
    stroke: colour,
    fill: `${colour}${index === 0 ? "38" : "90"}`,
    width: index === 0 ? 1.25 : 0,
    points: { show: false },
    ...(uPlot.paths.stepped && { paths: uPlot.paths.stepped({ align: 1 }) }),
  }));
  const options: uPlot.Options = {
    width: holder.clientWidth,
    height: HEIGHT + (hasAxis ? AXIS_HEIGHT : 0),
    padding: [5, 0, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false }, y: { range: (_chart, _low, high) => [0, high || 1] } },
    axes: [hasAxis ? timeAxis(clock) : { show: false }, { show: false }],
    series: [{}, ...series],
  };
  return new uPlot(
    options,
    [edges, ...track.lines.map((line) => [...line, line.at(-1) ?? 0])],
    holder,
  );
}
