// The whole page. It shows whatever data it is given, and does not know where that came from:
// `show` may be called again with newer data, and what the user has chosen stays.
import type { PageData } from "../data";
import type { Period } from "../model/period";
import type { Clock } from "../text/clock";
import { printable } from "../text/printable";
import { TimelinePanel } from "../timeline/timeline";
import { el, emptyState, fill } from "../widgets/dom";
import { hideTooltip } from "../widgets/tooltip";
import { Catalogue } from "./catalogue";
import { bareHeader, header } from "./header";
import { listenForKeys, movedTime, showHelp, widened } from "./keys";
import { periodOf } from "./scene";
import { numberIn } from "./state";
import { Store } from "./store";
import { subjectOf } from "./subject";
import { Theme } from "./theme";
import { Workspace } from "./workspace";

/** What a served page has between its header and its timeline. */
export interface LiveBar {
  readonly element: HTMLElement;
  /** Loads the chosen time, beside which it is shown. */
  readonly closer: HTMLElement;
  offer(chosen: Period, clock: Clock): void;
}

interface Shown {
  readonly data: PageData;
  readonly catalogue: Catalogue;
  readonly timeline: TimelinePanel | null;
  readonly workspace: Workspace;
}

export class Viewer {
  readonly store = new Store(() => {
    this.update();
  });
  private readonly theme = new Theme(() => {
    this.shown?.timeline?.draw();
    this.update();
  });
  private shown: Shown | null = null;

  constructor(private readonly bar: LiveBar | null = null) {
    listenForKeys((key) => (this.shown === null ? undefined : this.keysOf(this.shown)[key]));
  }

  show(data: PageData): void {
    const { store } = this;
    const catalogue = new Catalogue(data, this.bar !== null);
    const timeline =
      data.time && new TimelinePanel(data.time, data.timeline ?? {}, catalogue.clock, store);
    if (this.bar !== null) timeline?.offer(this.bar.closer);
    const before = this.shown?.workspace;
    const workspace = before?.adopt(catalogue) ? before : new Workspace(catalogue, store);
    const scrollBack = before?.rememberScrolling();
    const top = header(data, {
      showRecording: () => {
        store.go({ view: "about" });
      },
      toggleTheme: () => {
        this.theme.toggle();
      },
      showHelp,
    });
    this.shown?.timeline?.release();
    this.shown = { data, catalogue, timeline, workspace };
    document.title = `${printable(data.title)} · Dunlin`;
    this.arrange(top, timeline?.element ?? null, workspace.element);
    this.update();
    scrollBack?.();
  }

  showLack(heading: string, advice: string): void {
    this.shown?.timeline?.release();
    this.shown = null;
    document.title = "Dunlin";
    this.arrange(bareHeader(), null, el("main", "panel", emptyState(heading, advice)));
  }

  /** Whether the chosen time, request or site is in the data on show, and no longer in `newer`. */
  wouldLoseChoice(newer: PageData | null): boolean {
    if (this.shown === null || newer === null) return false;
    const { data, catalogue } = this.shown;
    const { from, only } = this.store.state;
    const isChosen = !periodOf(data, this.store.state).isWhole;
    if (isChosen && numberIn(from) < (newer.time?.fromMs ?? 0)) return true;
    if (subjectOf(catalogue, only) === null) return false;
    return subjectOf(new Catalogue(newer, true), only) === null;
  }

  /** What stays is not moved, which would take the focus from it. */
  private arrange(top: HTMLElement, timeline: HTMLElement | null, main: HTMLElement): void {
    const parts = [top, this.bar?.element ?? null, timeline, main].filter((it) => it !== null);
    if (this.bar?.element.isConnected !== true) fill(document.body);
    for (const old of [...document.body.children]) {
      if (!parts.some((part) => part === old) && old.localName !== "dialog") old.remove();
    }
    parts.forEach((part, index) => {
      const there = document.body.children.item(index);
      if (there !== part) document.body.insertBefore(part, there);
    });
  }

  private update(): void {
    if (this.shown === null) return;
    const { state } = this.store;
    hideTooltip();
    const period = periodOf(this.shown.data, state);
    this.shown.timeline?.show(period, state.timeline !== "");
    this.bar?.offer(period, this.shown.catalogue.clock);
    this.shown.workspace.show();
  }

  private keysOf({ data, workspace }: Shown): Record<string, () => void> {
    const { store } = this;
    const { element, switches, invert } = workspace.toolbar;
    const inToolbar = (act: () => void) => (): void => {
      if (!element.hidden) act();
    };
    const time = (scale: number, shift: number) => (): void => {
      if (data.time !== null)
        store.go(movedTime(data.time, periodOf(data, store.state), scale, shift));
    };
    const keys: Record<string, () => void> = {
      "/": () => {
        workspace.search.focus();
        workspace.search.select();
      },
      e: inToolbar(() => {
        switches.event.advance();
      }),
      v: inToolbar(() => {
        switches.value.advance();
      }),
      l: inToolbar(() => {
        switches.level.advance();
      }),
      i: inToolbar(() => {
        if (!invert.hidden) invert.click();
      }),
      "+": time(0.5, 0),
      "=": time(0.5, 0),
      "-": time(2, 0),
      "[": time(1, -1),
      "]": time(1, 1),
      Escape: () => {
        store.go(widened(store.state));
      },
      t: () => {
        this.theme.toggle();
      },
      "?": showHelp,
    };
    workspace.views.forEach((view, index) => {
      keys[index + 1] = () => {
        workspace.open(view);
        workspace.focus();
      };
    });
    return keys;
  }
}
