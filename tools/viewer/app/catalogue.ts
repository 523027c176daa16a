// A page's data, with what has been worked out from it so far. New data takes a new catalogue.
import type { EventData, Level, PageData } from "../data";
import { type Keys, PLACES, lastingKeys } from "../model/keys";
import { Shape } from "../model/shape";
import { type Symbols, symbolsAt } from "../model/symbols";
import { Clock } from "../text/clock";

export class Catalogue {
  readonly clock: Clock;
  private readonly kept = new Map<string, { inputs: readonly unknown[]; result: unknown }>();

  constructor(
    readonly data: PageData,
    private readonly isLive: boolean,
  ) {
    this.clock = new Clock((data.time?.zoneMinutes ?? 0) * 60_000, data.time?.zone ?? "UTC");
  }

  /** The result of the last call with this name, if its inputs were the same. */
  remember<T>(name: string, inputs: readonly unknown[], make: () => T): T {
    const last = this.kept.get(name);
    if (last?.inputs.every((input, i) => Object.is(input, inputs[i]))) return last.result as T;
    const result = make();
    this.kept.set(name, { inputs, result });
    return result;
  }

  event(name: string): EventData | undefined {
    return this.data.events.find((event) => event.name === name);
  }

  symbols(level: Level): Symbols {
    return this.remember(`symbols ${level}`, [], () => symbolsAt(this.data.frames, level));
  }

  shape(event: EventData, level: Level): Shape {
    const make = (): Shape => new Shape(event.tree, this.data.frames, this.symbols(level));
    return this.remember(`shape ${event.name} ${level}`, [event], make);
  }

  symbolKeys(level: Level): Keys {
    const { names, kinds } = this.symbols(level);
    return this.keys(level, () => names.map((name, symbol) => `${kinds[symbol]} ${name}`));
  }

  get requestKeys(): Keys {
    const slowest = this.data.requests?.slowest ?? [];
    return this.keys("requests", () => slowest.map(({ jvm, id }) => `${jvm} ${String(id)}`));
  }

  get leakRunKeys(): Keys {
    return this.keys("leaks", () => this.data.leaks?.map(({ run }) => run) ?? []);
  }

  leakKeys(run: number): Keys {
    const sites = this.data.leaks?.[run]?.sites ?? [];
    return this.keys(`leaks ${String(run)}`, () => sites.map(({ stack }) => stack.join(";")));
  }

  private keys(name: string, identities: () => string[]): Keys {
    if (!this.isLive) return PLACES;
    return this.remember(`keys ${name}`, [], () => lastingKeys(identities()));
  }
}
