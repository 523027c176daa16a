// A view is one tab. To add one, write a file like its neighbours and list it in views.ts.
import type { Catalogue } from "../app/catalogue";
import type { Scene } from "../app/scene";
import type { State } from "../app/state";
import type { Store } from "../app/store";
import type { EventData, PageData } from "../data";

export type Control = "event" | "value" | "thread" | "level" | "invert" | "search" | "subject";

interface Tab {
  /** Its name in the URL. */
  readonly key: string;
  readonly title: string;
}

/** Shows one event, for the chosen time and thread. It is offered if it has an event to show. */
export interface EventView extends Tab {
  readonly controls: readonly Control[];
  /** Whether the footer should explain the flame graph's colours. */
  readonly hasLegend?: boolean;
  events(data: PageData): EventData[];
  /** Returns what shows a scene in `element`. Both are kept while other views are shown. */
  create(element: HTMLElement, store: Store): (scene: Scene) => void;
}

/** Shows findings that came with the page. */
export interface ReportView extends Tab {
  isOffered(data: PageData): boolean;
  render(catalogue: Catalogue, state: State, store: Store): HTMLElement;
}

export type View = EventView | ReportView;

export const EXPLORING: readonly Control[] = [
  "event",
  "value",
  "thread",
  "level",
  "search",
  "subject",
];
