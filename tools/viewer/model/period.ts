// The chosen time, as whole buckets.
import type { Time } from "../data";

export interface Period {
  /** The buckets from `first` up to just before `end`. */
  readonly first: number;
  readonly end: number;
  readonly fromMs: number;
  readonly toMs: number;
  readonly isWhole: boolean;
}

export const TIMELESS: Period = { first: 0, end: Infinity, fromMs: 0, toMs: 0, isWhole: true };

export function periodOfBuckets(time: Time, first: number, end: number): Period {
  return {
    first,
    end,
    fromMs: Math.max(time.fromMs, time.startMs + first * time.widthMs),
    toMs: Math.min(time.toMs, time.startMs + end * time.widthMs),
    isWhole: first <= 0 && end >= time.count,
  };
}

/** Widens to what the cells can tell apart. Times that make no sense choose everything. */
export function periodBetween(time: Time, fromMs: number, toMs: number, step = time.step): Period {
  const steps = (ms: number): number => (ms - time.startMs) / (time.widthMs * step);
  const first = fromMs > time.startMs ? Math.floor(steps(fromMs)) * step : 0;
  const end = toMs < time.toMs ? Math.min(time.count, Math.ceil(steps(toMs)) * step) : time.count;
  return first < end ? periodOfBuckets(time, first, end) : periodOfBuckets(time, 0, time.count);
}
