// What the state means for the data: the choices, made valid, and the profile that they select.
import type { EventData, Level, PageData, ValueType } from "../data";
import { SIDES } from "../model/difference";
import type { Keys } from "../model/keys";
import { type Latencies, latenciesOf } from "../model/latency";
import { type Period, TIMELESS, periodBetween } from "../model/period";
import { type Profile, profileOf, valueNamed } from "../model/profile";
import { NO_SYMBOL } from "../model/shape";
import { LEVELS, type Symbols } from "../model/symbols";
import { chooseThreads, isChosen } from "../model/threads";
import { matcher } from "../text/pattern";
import type { Catalogue } from "./catalogue";
import { type State, numberIn } from "./state";
import type { Subject } from "./subject";

export function periodOf({ time }: PageData, { from, to }: State): Period {
  return time === null ? TIMELESS : periodBetween(time, numberIn(from), numberIn(to));
}

export class Scene {
  readonly data: PageData;
  readonly event: EventData;
  readonly value: number;
  readonly type: ValueType;
  readonly level: Level;
  readonly symbols: Symbols;
  readonly period: Period;
  readonly jvm: string;
  readonly thread: string;

  /** `events` are those that the view can show: at least one. */
  constructor(
    readonly catalogue: Catalogue,
    readonly state: State,
    readonly events: readonly EventData[],
    readonly subject: Subject | null,
    level?: Level,
  ) {
    const data = (this.data = catalogue.data);
    const named = (name: string): EventData | undefined => events.find((it) => it.name === name);
    this.event = named(state.event) ?? named(data.first.event) ?? events[0];
    const value = valueNamed(this.event.values, state.value);
    this.value = value < 0 || (data.comparison !== null && value >= SIDES) ? this.event.firstValue : value;
    this.type = this.event.values[this.value];
    this.level = level ?? LEVELS.find((it) => it === state.level) ?? data.first.level;
    this.symbols = catalogue.symbols(this.level);
    this.period = periodOf(data, state);
    this.jvm = data.threads.some(({ jvm }) => jvm === state.jvm) ? state.jvm : "";
    this.thread = data.threads.some(({ name }) => isChosen(name, state.thread)) ? state.thread : "";
  }

  get profile(): Profile {
    const { catalogue, event, level, period, jvm, thread, subject } = this;
    const inputs = [event, level, period.first, period.end, jvm, thread, subject];
    return catalogue.remember("profile", inputs, () => {
      const shape = catalogue.shape(event, level);
      if (subject?.kind === "request") {
        const { slowest: places = [], stacks = [] } = this.data.requests ?? {};
        // No listed request has a sample, so the event is that of the whole program.
        if (!stacks.includes(event))
          return profileOf(shape, event, { first: 0, end: 0, threads: null, nodes: null });
        const threads = Uint8Array.from(places, (_, index) => Number(index === subject.index));
        return profileOf(shape, event, { ...TIMELESS, threads, nodes: null });
      }
      const threads = chooseThreads(this.data.threads, jvm, thread);
      return profileOf(shape, event, {
        ...period,
        threads,
        nodes: subject?.nodesIn(event) ?? null,
      });
    });
  }

  get keys(): Keys {
    return this.catalogue.symbolKeys(this.level);
  }

  get total(): number {
    return this.profile.total[this.value][0];
  }

  get latencies(): Latencies | null {
    const { event, symbols, period } = this;
    return this.catalogue.remember("latencies", [event, symbols, period.first, period.end], () =>
      event.histograms === null ? null : latenciesOf(event.histograms, symbols, period),
    );
  }

  /** 1 for each symbol that the search finds, or null without a search. */
  get matches(): Uint8Array | null {
    return this.catalogue.remember("matches", [this.symbols, this.state.search], () => {
      const matches = matcher(this.state.search);
      return matches && Uint8Array.from(this.symbols.names, (name) => Number(matches(name)));
    });
  }

  nameOf(symbol: number): string {
    return symbol === NO_SYMBOL ? "all" : this.symbols.names[symbol];
  }
}
