// The switches above a view.
import { LEVELS } from "../model/symbols";
import { chooseThreads, threadChoices } from "../model/threads";
import { bare } from "../text/amounts";
import { LEVEL_TITLES } from "../views/columns";
import type { Control } from "../views/view";
import { Choice, type Option } from "../widgets/choice";
import { attributed, button, el, fill } from "../widgets/dom";
import type { Scene } from "./scene";
import type { Change } from "./state";
import type { Store } from "./store";

const MOST_THREADS = 500;
const MOST_EVENT_BUTTONS = 5;

function threadOptions(scene: Scene): Option[] {
  const { catalogue, data, event, value, period, jvm, thread } = scene;
  const choices = catalogue.remember("threads", [event, value, period.first, period.end, jvm], () =>
    threadChoices(data.threads, event, value, {
      ...period,
      threads: chooseThreads(data.threads, jvm, ""),
    }),
  );
  const listed = choices.slice(0, MOST_THREADS);
  if (thread !== "" && !listed.some(([key]) => key === thread)) {
    listed.push(choices.find(([key]) => key === thread) ?? [thread, 0]);
  }
  const options = listed.map(([key, amount]) => ({
    key,
    title: `${key} (${bare(scene.type)(amount)})`,
  }));
  return data.threads.length < 2 ? [] : [{ key: "", title: "All threads" }, ...options];
}

function jvmOptions({ data }: Scene): Option[] {
  const jvms = [...new Set(data.threads.map(({ jvm }) => jvm))].filter((jvm) => jvm !== "");
  return jvms.length < 2 ? [] : ["", ...jvms].map((key) => ({ key, title: key || "All JVMs" }));
}

export class Toolbar {
  readonly element = el("div", "toolbar");
  readonly switches: Record<"event" | "value" | "jvm" | "thread" | "level", Choice>;
  readonly invert: HTMLElement;
  private readonly subject: HTMLElement;
  private readonly unzoom: HTMLElement;

  constructor(store: Store, eventCount: number) {
    const choice = (
      label: string,
      look: "buttons" | "menu",
      change: (key: string) => Change,
    ): Choice =>
      new Choice(label, look, (key) => {
        store.go(change(key));
      });
    const action = (classes: string, change: () => Change, text = ""): HTMLElement =>
      button(
        classes,
        () => {
          store.go(change());
        },
        text,
      );
    const eventLook = eventCount > MOST_EVENT_BUTTONS ? "menu" : "buttons";
    this.switches = {
      event: choice("Event", eventLook, (event) => ({ event, value: "", zoom: "" })),
      value: choice("Value", "menu", (value) => ({ value })),
      jvm: choice("JVM", "menu", (jvm) => ({ jvm })),
      thread: choice("Thread", "menu", (thread) => ({ thread })),
      level: choice("Level", "buttons", (level) => ({ level, zoom: "", row: "" })),
    };
    this.invert = action(
      "plain",
      () => ({ invert: store.state.invert === "" ? "1" : "", zoom: "" }),
      "Invert",
    );
    this.subject = attributed(
      action("chip active", () => ({ only: "", zoom: "" })),
      { title: "Show everything again" },
    );
    this.unzoom = action("link", () => ({ zoom: "" }), "Reset zoom");
    const switches = Object.values(this.switches).map(({ element }) => element);
    this.element.append(...switches, this.invert, this.subject, this.unzoom);
  }

  show(scene: Scene, controls: readonly Control[], isZoomed: boolean): void {
    const { event, value, jvm, thread, level } = this.switches;
    const ifOffered = (control: Control, options: () => Option[]): Option[] =>
      controls.includes(control) && !(control === "thread" && scene.subject?.kind === "request")
        ? options()
        : [];
    const sides = scene.data.comparison && ["Widths before", "Widths after"];
    // The stacks of a comparison are rolled up already if the command was given a level.
    const levels = sides === null || scene.data.first.level === "method" ? LEVELS : [];
    event.show(
      ifOffered("event", () => scene.events.map(({ name, title }) => ({ key: name, title }))),
      scene.event.name,
    );
    value.show(
      ifOffered("value", () =>
        scene.event.values.slice(0, sides?.length).map(({ name, heading }, i) => ({
          key: name,
          title: sides?.[i] ?? heading,
        })),
      ),
      scene.type.name,
    );
    jvm.show(
      ifOffered("thread", () => jvmOptions(scene)),
      scene.jvm,
    );
    thread.show(
      ifOffered("thread", () => threadOptions(scene)),
      scene.thread,
    );
    level.show(
      ifOffered("level", () => levels.map((key) => ({ key, title: LEVEL_TITLES[key] }))),
      scene.level,
    );
    this.invert.hidden = !controls.includes("invert");
    this.invert.setAttribute("aria-pressed", String(scene.state.invert !== ""));
    this.subject.hidden = scene.subject === null;
    fill(this.subject, "× Only ", scene.subject?.title ?? "");
    this.unzoom.hidden = !isZoomed;
  }
}
