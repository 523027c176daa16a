// The panel with the chosen time and a chart for each thing that was recorded.
import type uPlot from "uplot";
import { timeChange } from "../app/state";
import type { Store } from "../app/store";
import type { Time, Timeline } from "../data";
import type { Period } from "../model/period";
import type { Clock } from "../text/clock";
import { attributed, button, el, facts, fill } from "../widgets/dom";
import { swatch } from "../widgets/figures";
import { hideTooltip, showTooltip } from "../widgets/tooltip";
import { Brush } from "./brush";
import { plot } from "./plot";
import { type Track, stallsIn, tracksOf } from "./tracks";

export class TimelinePanel {
  readonly element = attributed(el("section", "panel timeline"), { "aria-label": "Timeline" });
  private readonly range = el("span", "range");
  private readonly hint = el("span", "faint", "Drag across the charts to choose a time");
  private readonly reset: HTMLElement;
  private readonly fold: HTMLElement;
  private readonly body = el("div", "tracks");
  private readonly brush: Brush;
  private readonly rows: { track: Track; reading: HTMLElement; holder: HTMLElement }[];
  private charts: uPlot[] = [];

  constructor(
    private readonly time: Time,
    private readonly timeline: Timeline,
    private readonly clock: Clock,
    store: Store,
  ) {
    this.rows = tracksOf(time, timeline).map((track) => {
      const [reading, holder] = [el("div", "reading"), el("div", "plot")];
      const about = el("div", "about", swatch(track.colour), track.title, reading);
      this.body.append(el("section", "track", about, holder));
      return { track, reading, holder };
    });
    this.brush = new Brush(time, {
      hover: (bucket, event) => {
        this.hover(bucket, event);
      },
      preview: (period) => {
        this.describe(period);
      },
      choose: (period) => {
        store.go(timeChange(period));
      },
    });
    this.body.append(this.brush.element);
    this.reset = button(
      "link",
      () => {
        store.go({ from: "", to: "" });
      },
      "Show all",
    );
    this.fold = button("link fold", () => {
      store.go({ timeline: store.state.timeline === "" ? "off" : "" });
    });
    this.element.append(
      el("div", "caption", this.range, this.hint, this.reset, this.fold),
      this.body,
    );
    new ResizeObserver(() => {
      if (this.charts[0]?.width !== this.rows[0]?.holder.clientWidth) this.draw();
    }).observe(this.body);
  }

  show(period: Period, isFolded: boolean): void {
    this.body.hidden = isFolded;
    this.fold.hidden = this.rows.length === 0;
    this.hint.hidden = isFolded || !period.isWhole || this.rows.length === 0;
    this.reset.hidden = period.isWhole;
    fill(this.fold, isFolded ? "Show charts" : "Hide charts");
    this.brush.show(period);
    this.describe(period);
    if (this.charts.length === 0) this.draw();
  }

  /** Puts a control beside the chosen time. */
  offer(control: HTMLElement): void {
    this.reset.after(control);
  }

  /** Anew, for another width or theme. */
  draw(): void {
    this.release();
    if (this.body.clientWidth === 0) return;
    this.charts = this.rows.map(({ track, holder }, index) =>
      plot(holder, track, this.time, this.clock, index === this.rows.length - 1),
    );
  }

  release(): void {
    for (const chart of this.charts.splice(0)) chart.destroy();
  }

  private describe(period: Period): void {
    fill(this.range, this.clock.range(period.fromMs, period.toMs));
    for (const { track, reading } of this.rows) fill(reading, track.reading(period));
  }

  private hover(bucket: Period | null, { clientX, clientY }: PointerEvent): void {
    if (bucket === null) {
      hideTooltip();
      return;
    }
    const details = this.rows.map(({ track }) => [track.title, track.detail(bucket)] as const);
    const heading = el("strong", "", this.clock.range(bucket.fromMs, bucket.toMs));
    showTooltip(clientX, clientY, heading, facts([...details, ...stallsIn(this.timeline, bucket)]));
  }
}
