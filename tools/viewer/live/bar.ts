// The row that chooses what the server sends: the range, the JVMs, and whether to follow.
import type { Period } from "../model/period";
import type { Clock } from "../text/clock";
import { Choice, type Option } from "../widgets/choice";
import { attributed, button, el, fill } from "../widgets/dom";
import { type Edit, FROM_THE_START, NO_RANGE, asked, isFollowing, lastAsked } from "./address";
import type { Served } from "./served";

const ALL = "all";
const PRESETS: Option[] = [
  ...["1m", "5m", "15m", "1h", "6h", "24h"].map((key) => ({ key, title: key })),
  { key: ALL, title: "All" },
];
const TIMES = "2026-03-01 03:10, 03:10, -15m (from the end) or +30s (from the start)";

export interface BarListener {
  /** Takes the place of the chosen time. */
  chooseRange(edit: Edit): void;
  chooseJvms(edit: Edit): void;
  toggleFollowing(): void;
}

function presetOf(usualLast: string): string {
  const [from, to, last] = [lastAsked("from"), lastAsked("to"), lastAsked("last")];
  if (to !== "") return "";
  if (from !== "") return from === FROM_THE_START ? ALL : "";
  return last || usualLast;
}

function chosenSource(): string {
  const given = (["service", "jvm"] as const).flatMap((name) =>
    asked(name).map((value) => `${name} ${value}`),
  );
  return given.join(", ");
}

function sourcesOf({ jvms }: Served): Option[] {
  const services = jvms.map(({ service }) => service);
  const shared = services.filter((it, place) => it !== "" && services.indexOf(it) < place);
  const options = [
    { key: "", title: "All JVMs" },
    ...[...new Set(shared)].sort().map((it) => ({ key: `service ${it}`, title: `All of ${it}` })),
    ...jvms
      .map(({ id, name }) => ({ key: `jvm ${id}`, title: name }))
      .sort((a, b) => a.title.localeCompare(b.title, "en", { numeric: true })),
  ];
  const chosen = chosenSource();
  if (!options.some(({ key }) => key === chosen)) options.push({ key: chosen, title: chosen });
  return jvms.length < 2 && chosen === "" ? [] : options;
}

function timeField(label: string, placeholder: string): HTMLInputElement {
  return attributed(el("input"), {
    "aria-label": label,
    placeholder,
    title: TIMES,
    spellcheck: "false",
  });
}

export class Bar {
  readonly element: HTMLElement;
  readonly closer: HTMLElement;
  private readonly presets: Choice;
  private readonly sources: Choice;
  private readonly from = timeField("From", "From, as 03:10 or -2h");
  private readonly to = timeField("To", "To the end");
  private readonly follow: HTMLElement;
  private readonly message = attributed(el("div", "message"), { role: "status" });
  private brushed: Edit = {};

  constructor(listener: BarListener) {
    this.presets = new Choice("Last", "buttons", (key) => {
      const range = key === ALL ? { from: FROM_THE_START } : { last: key };
      listener.chooseRange({ ...NO_RANGE, ...range });
    });
    this.sources = new Choice("Load", "menu", (key) => {
      const [name, ...value] = key.split(" ");
      const chosen = name !== "" && { [name]: value.join(" ") };
      listener.chooseJvms({ jvm: "", service: "", ...chosen });
    });
    const typed = el("form", "choice", this.from, this.to, el("button", "plain", "Show"));
    typed.addEventListener("submit", (event) => {
      event.preventDefault();
      listener.chooseRange({ ...NO_RANGE, from: this.from.value.trim(), to: this.to.value.trim() });
    });
    this.closer = button(
      "link",
      () => {
        listener.chooseRange({ ...NO_RANGE, ...this.brushed });
      },
      "Load this time in full detail",
    );
    this.follow = button(
      "plain follow",
      () => {
        listener.toggleFollowing();
      },
      "Live",
    );
    this.element = attributed(el("section", "bar"), { "aria-label": "What to load" });
    const { presets, sources, follow, message } = this;
    this.element.append(presets.element, typed, sources.element, follow, message);
  }

  /** Leaves the fields alone, in which the user may be typing. */
  show(served: Served): void {
    this.presets.show(PRESETS, presetOf(served.usualLast));
    this.sources.show(sourcesOf(served), chosenSource());
    attributed(this.follow, {
      "aria-pressed": String(isFollowing()),
      title: isFollowing() ? "New data arrives by itself. Click to pause" : "Follow new data",
    });
  }

  resetFields(): void {
    this.from.value = lastAsked("from") === FROM_THE_START ? "" : lastAsked("from");
    this.to.value = lastAsked("to");
  }

  offer({ fromMs, toMs, isWhole }: Period, clock: Clock): void {
    this.closer.hidden = isWhole;
    this.brushed = { from: clock.instant(fromMs), to: clock.instant(toMs) };
  }

  say(text: string, isWarning = false): void {
    this.message.classList.toggle("warning", isWarning);
    if (text !== this.message.textContent) fill(this.message, text);
  }
}
