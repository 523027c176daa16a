// A labelled switch: buttons side by side for a few options, and a menu for many.
import { attributed, button, el, fill } from "./dom";

export interface Option {
  readonly key: string;
  readonly title: string;
}

export class Choice {
  readonly element: HTMLElement;
  private readonly control: HTMLElement;
  private offered = "";
  private next: Option | undefined;

  constructor(
    label: string,
    look: "buttons" | "menu",
    private readonly choose: (key: string) => void,
  ) {
    this.control = look === "menu" ? el("select") : el("div", "segments");
    attributed(this.control, { "aria-label": label, ...(look === "buttons" && { role: "group" }) });
    this.control.addEventListener("change", () => {
      if (this.control instanceof HTMLSelectElement) choose(this.control.value);
    });
    this.element = el("div", "choice", el("span", "label", label), this.control);
  }

  /** Hides itself when there is nothing to choose. Keeps its elements, and so the focus. */
  show(options: readonly Option[], chosen: string): void {
    this.element.hidden = options.length < 2;
    this.next = options[(options.findIndex(({ key }) => key === chosen) + 1) % options.length];
    const offered = JSON.stringify(options);
    if (offered !== this.offered) fill(this.control, ...options.map((it) => this.make(it)));
    this.offered = offered;
    if (this.control instanceof HTMLSelectElement) {
      this.control.value = chosen;
      return;
    }
    options.forEach(({ key }, index) => {
      this.control.children[index]?.setAttribute("aria-pressed", String(key === chosen));
    });
  }

  /** Chooses the option after the chosen one. */
  advance(): void {
    if (this.next !== undefined) this.choose(this.next.key);
  }

  private make({ key, title }: Option): HTMLElement {
    const element =
      this.control instanceof HTMLSelectElement
        ? el("option", "", title)
        : button(
            "",
            () => {
              this.choose(key);
            },
            title,
          );
    element.value = key;
    return element;
  }
}
