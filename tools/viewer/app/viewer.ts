// The whole page. It shows whatever data it is given, and does not know where that came from:
// `show` may be called again with newer data, and what the user has chosen stays.
import type { PageData } from "../data";
import { printable } from "../text/printable";
import { TimelinePanel } from "../timeline/timeline";
import { fill } from "../widgets/dom";
import { hideTooltip } from "../widgets/tooltip";
import { Catalogue } from "./catalogue";
import { header } from "./header";
import { listenForKeys, movedTime, showHelp, widened } from "./keys";
import { periodOf } from "./scene";
import { Store } from "./store";
import { Theme } from "./theme";
import { Workspace } from "./workspace";

interface Shown {
  readonly data: PageData;
  readonly timeline: TimelinePanel | null;
  readonly workspace: Workspace;
}

export class Viewer {
  private readonly store = new Store(() => {
    this.update();
  });
  private readonly theme = new Theme(() => {
    this.shown?.timeline?.draw();
    this.update();
  });
  private shown: Shown | null = null;

  constructor() {
    listenForKeys((key) => (this.shown === null ? undefined : this.keysOf(this.shown)[key]));
  }

  show(data: PageData): void {
    const { store } = this;
    const catalogue = new Catalogue(data);
    const timeline =
      data.time && new TimelinePanel(data.time, data.timeline ?? {}, catalogue.clock, store);
    const workspace = new Workspace(catalogue, store);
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
    this.shown = { data, timeline, workspace };
    document.title = `${printable(data.title)} · Dunlin`;
    fill(document.body, top, timeline?.element ?? null, workspace.element);
    this.update();
  }

  private update(): void {
    if (this.shown === null) return;
    const { state } = this.store;
    hideTooltip();
    this.shown.timeline?.show(periodOf(this.shown.data, state), state.timeline !== "");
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
