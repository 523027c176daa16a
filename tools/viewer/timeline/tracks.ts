// The timeline's rows: what each plots, and what it says of a period.
import type { SeriesName, Time, Timeline } from "../data";
import { type Period, periodOfBuckets } from "../model/period";
import { bytes, counted, duration } from "../text/human";

export interface Track {
  readonly title: string;
  readonly colour: string;
  /** A number for each bucket. A second line lies within the first. */
  readonly lines: number[][];
  /** The figure beside the plot. */
  reading(period: Period): string;
  /** What the tooltip says of one bucket. */
  detail(bucket: Period): string;
}

function sum(series: Float64Array | undefined, { first, end }: Period): number {
  return series?.subarray(first, end).reduce((all, amount) => all + amount, 0) ?? 0;
}

function highest(series: Float64Array | undefined, { first, end }: Period): number {
  return series?.subarray(first, end).reduce((all, amount) => Math.max(all, amount), 0) ?? 0;
}

function rateTrack(
  time: Time,
  series: Float64Array,
  title: string,
  colour: string,
  say: (perSecond: number) => string,
): Track {
  // One sample in a sliver of a bucket at either end would make a peak that never was.
  const rate = (period: Period): number =>
    (1000 * sum(series, period)) /
    Math.max(period.toMs - period.fromMs, period.isWhole ? 1 : time.widthMs / 2);
  const reading = (period: Period): string => say(rate(period));
  const line = Array.from(series, (_, bucket) => rate(periodOfBuckets(time, bucket, bucket + 1)));
  return { title, colour, lines: [line], reading, detail: reading };
}

function pauseTrack({ pauses, pauseNs }: Timeline, longest: Float64Array): Track {
  const unlessNone = (say: (period: Period) => string) => (period: Period) =>
    highest(longest, period) === 0 ? "none" : say(period);
  const reading = unlessNone((period) => `longest ${duration(highest(longest, period))}`);
  return {
    title: "GC pauses",
    colour: "gc",
    lines: [Array.from(longest)],
    reading,
    detail: unlessNone(
      (it) =>
        `${duration(sum(pauseNs, it))} in ${counted(sum(pauses, it), "pause")}, ${reading(it)}`,
    ),
  };
}

function latencyTrack(
  { requests, requestP50Ns, requestMaxNs }: Timeline,
  p99: Float64Array,
): Track {
  const lines = [p99, requestP50Ns ?? []].map((series) => Array.from(series));
  const at = (series: Float64Array | undefined, period: Period): string =>
    duration(highest(series, period));
  return {
    title: "Latency",
    colour: "latency",
    lines,
    reading: (period) =>
      sum(requests, period) === 0 ? "no requests" : `p99 up to ${at(p99, period)}`,
    detail: (it) =>
      sum(requests, it) === 0
        ? "no request ended"
        : `p50 ${at(requestP50Ns, it)}, p99 ${at(p99, it)}, max ${at(requestMaxNs, it)} of ${counted(sum(requests, it), "request")}`,
  };
}

export function tracksOf(time: Time, timeline: Timeline): Track[] {
  const { cpuNs, allocatedBytes, longestPauseNs, requestP99Ns } = timeline;
  return [
    cpuNs && rateTrack(time, cpuNs, "CPU", "cpu", (ns) => `${(ns / 1e9).toFixed(2)} cores`),
    allocatedBytes &&
      rateTrack(time, allocatedBytes, "Allocation", "alloc", (it) => `${bytes(it)}/s`),
    longestPauseNs && pauseTrack(timeline, longestPauseNs),
    requestP99Ns && latencyTrack(timeline, requestP99Ns),
  ].filter((track) => track !== undefined);
}

const STALLS: [SeriesName, string][] = [
  ["safepointNs", "In safepoints"],
  ["runQueueNs", "Waiting for a core"],
  ["throttledNs", "Throttled"],
];

export function stallsIn(timeline: Timeline, period: Period): [string, string][] {
  const happened = STALLS.filter(([name]) => sum(timeline[name], period) > 0);
  return happened.map(([name, title]) => [title, duration(sum(timeline[name], period))]);
}
