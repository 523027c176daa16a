// How the amounts of a value are written.
import type { ValueType } from "../data";
import { type Format, bytes, count, counted, duration } from "./human";

/** A comparison's counts are rates, and so may be small fractions. */
function countOrRate(amount: number): string {
  return Number.isInteger(amount) || amount >= 99.95 ? count(amount) : amount.toPrecision(3);
}

/** For a column whose heading says what is counted. */
export function bare({ unit }: ValueType): Format {
  return unit === "bytes" ? bytes : unit === "ns" ? duration : countOrRate;
}

export function inFull(type: ValueType): Format {
  if (type.noun === "") return bare(type);
  return (amount) =>
    Number.isInteger(amount) ? counted(amount, type.noun) : `${countOrRate(amount)} ${type.noun}s`;
}
