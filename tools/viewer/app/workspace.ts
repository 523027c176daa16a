// The main panel: the tabs, the search, the switches, the chosen view and its status.
import { legendOf } from "../flame/colours";
import type { EventView, View } from "../views/view";
import { viewsOf } from "../views/views";
import { attributed, button, el, fill } from "../widgets/dom";
import { legend } from "../widgets/figures";
import type { Catalogue } from "./catalogue";
import { Scene } from "./scene";
import { statusOf, whyEmpty } from "./status";
import type { Store } from "./store";
import { subjectOf } from "./subject";
import { Toolbar } from "./toolbar";

export class Workspace {
  readonly element: HTMLElement;
  readonly toolbar: Toolbar;
  readonly views: readonly View[];
  readonly search = attributed(el("input"), {
    type: "search",
    placeholder: "Search  /",
    "aria-label": "Search",
    spellcheck: "false",
  });
  private readonly tabs: HTMLElement[];
  private readonly stage = el("div", "stage");
  private readonly footer = el("footer");
  private readonly created = new Map<
    View,
    { element: HTMLElement; show: (scene: Scene) => void }
  >();

  constructor(
    private catalogue: Catalogue,
    private readonly store: Store,
  ) {
    this.views = viewsOf(catalogue.data);
    this.toolbar = new Toolbar(store, catalogue.data.events.length);
    this.tabs = this.views.map((view) =>
      button(
        "",
        () => {
          this.open(view);
        },
        view.title,
      ),
    );
    this.search.addEventListener("input", () => {
      // One step of history for a search, however many letters it has.
      store[store.state.search === "" ? "go" : "amend"]({ search: this.search.value });
    });
    this.search.addEventListener("keydown", ({ key }) => {
      if (key === "Enter" || key === "Escape") this.focus();
    });
    const top = el("div", "tabs", el("nav", "", ...this.tabs), this.search);
    this.element = el("main", "panel", top, this.toolbar.element, this.stage, this.footer);
  }

  private get view(): View {
    const named = (key: string): View | undefined => this.views.find((view) => view.key === key);
    const first = this.catalogue.data.first.event === "span" ? named("requests") : undefined;
    return named(this.store.state.view) ?? first ?? this.views[0];
  }

  /** Goes on with newer data, if that has the same tabs. Focus and open rows then stay. */
  adopt(catalogue: Catalogue): boolean {
    const views = viewsOf(catalogue.data);
    const fits = views.length === this.views.length && views.every((it) => this.views.includes(it));
    if (fits) this.catalogue = catalogue;
    return fits;
  }

  /** Gives what scrolls back to where the view is now. */
  rememberScrolling(): () => void {
    const scrollers = (): Element[] => [...this.stage.querySelectorAll("[tabindex='0'], .sheet")];
    const tops = scrollers().map(({ scrollTop }) => scrollTop);
    return () => {
      scrollers().forEach((element, index) => (element.scrollTop = tops[index] ?? 0));
    };
  }

  open(view: View): void {
    if (view !== this.view) this.store.go({ view: view.key, sort: "", row: "" });
  }

  /** Puts the keyboard into the view. */
  focus(): void {
    this.search.blur();
    this.stage
      .querySelector<HTMLElement>("[tabindex='0']")
      ?.focus({ preventScroll: true, focusVisible: false });
  }

  show(): void {
    const { view, store, catalogue } = this;
    this.tabs.forEach((tab, index) => {
      tab.setAttribute("aria-current", String(this.views[index] === view));
    });
    if (this.search.value !== store.state.search) this.search.value = store.state.search;
    this.search.hidden = !("events" in view && view.controls.includes("search"));
    this.toolbar.element.hidden = this.footer.hidden = !("events" in view);
    if ("events" in view) this.showEvent(view, this.sceneFor(view));
    else this.put(attributed(view.render(catalogue, store.state, store), { tabindex: "0" }));
  }

  private sceneFor(view: EventView): Scene {
    const { catalogue } = this;
    const { state } = this.store;
    const only = view.controls.includes("subject") ? state.only : "";
    const subject = catalogue.remember("subject", [only], () => subjectOf(catalogue, only));
    const ofRequests = subject?.kind === "request" ? (catalogue.data.requests?.stacks ?? []) : [];
    const level = view.controls.includes("level") ? undefined : "method";
    const events = ofRequests.length > 0 ? ofRequests : view.events(catalogue.data);
    return new Scene(catalogue, state, events, subject, level);
  }

  private showEvent(view: EventView, scene: Scene): void {
    const isFlame = view.hasLegend === true;
    this.toolbar.show(scene, view.controls, isFlame && scene.state.zoom !== "");
    fill(this.footer, ...statusOf(scene), isFlame && legend(legendOf(scene)));
    // A table of a comparison shows both sides, and the requests include those still running.
    const needsTotal = isFlame || (scene.data.comparison === null && view.key !== "requests");
    if (needsTotal && scene.total <= 0) {
      this.put(whyEmpty(scene));
      return;
    }
    let created = this.created.get(view);
    if (created === undefined) {
      const element = el("div", "view");
      this.created.set(view, (created = { element, show: view.create(element, this.store) }));
    }
    this.put(created.element);
    created.show(scene);
  }

  private put(element: HTMLElement): void {
    if (element.parentElement === this.stage) return;
    const active = document.activeElement;
    const takesFocus = active === document.body || this.stage.contains(active);
    fill(this.stage, element);
    if (takesFocus)
      queueMicrotask(() => {
        this.focus();
      });
  }
}
