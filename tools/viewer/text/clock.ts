// Times in the recording's zone, whatever the browser's is.
import { duration } from "./human";

export class Clock {
  constructor(
    readonly offsetMs: number,
    private readonly zone: string,
  ) {}

  date(ms: number): string {
    return this.iso(ms).slice(0, 10);
  }

  /** The time of day, to as many digits as tell steps of `stepMs` apart. */
  time(ms: number, stepMs = 1000): string {
    return this.iso(ms).slice(11, stepMs % 1000 !== 0 ? 23 : stepMs % 60_000 !== 0 ? 19 : 16);
  }

  range(fromMs: number, toMs: number): string {
    const step = toMs - fromMs < 10_000 && (fromMs % 1000 !== 0 || toMs % 1000 !== 0) ? 1 : 1000;
    const day = this.date(toMs) === this.date(fromMs) ? "" : `${this.date(toMs)} `;
    const ends = `${this.time(fromMs, step)} to ${day}${this.time(toMs, step)}`;
    return `${this.date(fromMs)} ${ends} ${this.zone} (${duration((toMs - fromMs) * 1e6)})`;
  }

  /** As the command takes it, whatever its own zone: `2026-03-01T03:10:05+01:00`. */
  instant(ms: number): string {
    const offset = new Date(Math.abs(this.offsetMs)).toISOString().slice(11, 16);
    const zone = this.offsetMs === 0 ? "Z" : (this.offsetMs < 0 ? "-" : "+") + offset;
    return `${this.date(ms)}T${this.time(ms, ms % 1000 === 0 ? 1000 : 1)}${zone}`;
  }

  private iso(ms: number): string {
    return new Date(ms + this.offsetMs).toISOString();
  }
}
