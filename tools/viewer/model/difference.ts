// How the two sides of a comparison differ in some part of the tree.
import { type Comparison, noiseOf } from "../data";

/** The values after these are only for working out the noise. */
export const SIDES = 2;

export interface Difference {
  /** Scaled, so that they can be compared. */
  readonly before: number;
  readonly after: number;
  readonly trend: "grew" | "shrank" | "noise";
}

export function differenceOf(comparison: Comparison, amounts: readonly number[]): Difference {
  const before = amounts[0] * comparison.before.scale;
  const after = amounts[1] * comparison.after.scale;
  const slack = before * comparison.before.slack + after * comparison.after.slack;
  const noise = Math.max(noiseOf(comparison, amounts[2], amounts[3]), slack);
  const isNoise = Math.abs(after - before) <= noise;
  return { before, after, trend: isNoise ? "noise" : after > before ? "grew" : "shrank" };
}
