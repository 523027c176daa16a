// Percentiles of each symbol's calls or spans in the chosen time.
import { type Histograms, binNs } from "../data";
import type { Period } from "./period";
import type { Symbols } from "./symbols";

export const PERCENTILES = [
  { key: "p50", title: "p50", perMille: 500 },
  { key: "p99", title: "p99", perMille: 990 },
  { key: "p999", title: "p99.9", perMille: 999 },
  { key: "max", title: "Max", perMille: 1000 },
] as const;

/** Nanoseconds at each of the PERCENTILES, by symbol. */
export type Latencies = ReadonlyMap<number, readonly number[]>;

function percentilesOf(bins: Map<number, number>): number[] {
  const rising = [...bins].sort(([a], [b]) => a - b);
  const all = rising.reduce((sum, [, count]) => sum + count, 0);
  return PERCENTILES.map(({ perMille }) => {
    let left = Math.ceil((all * perMille) / 1000);
    return binNs(rising.find(([, count]) => (left -= count) <= 0)?.[0] ?? 0);
  });
}

export function latenciesOf(histograms: Histograms, symbols: Symbols, period: Period): Latencies {
  const { step, frame, bucket, bin, count } = histograms;
  const binsOf = new Map<number, Map<number, number>>();
  for (let entry = 0; entry < count.length; entry++) {
    if (bucket[entry] + step <= period.first || bucket[entry] >= period.end) continue;
    const symbol = symbols.ofFrame[frame[entry]];
    let bins = binsOf.get(symbol);
    if (bins === undefined) binsOf.set(symbol, (bins = new Map<number, number>()));
    bins.set(bin[entry], (bins.get(bin[entry]) ?? 0) + count[entry]);
  }
  return new Map([...binsOf].map(([symbol, bins]) => [symbol, percentilesOf(bins)]));
}
