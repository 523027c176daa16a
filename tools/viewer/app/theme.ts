// Light or dark. It follows the system until the user switches, and again once they switch back.
// It is the reader's taste and not part of what a link shows, so it is not in the URL.

const KEY = "dunlin-theme";
const system = matchMedia("(prefers-color-scheme: dark)");

function systemTheme(): string {
  return system.matches ? "dark" : "light";
}

export class Theme {
  private chosen: string | null = null;

  constructor(private readonly changed: () => void) {
    this.useStorage((storage) => (this.chosen = storage.getItem(KEY)));
    this.apply();
    system.addEventListener("change", () => {
      this.apply();
      changed();
    });
  }

  toggle(): void {
    const theme = document.documentElement.dataset["theme"] === "dark" ? "light" : "dark";
    this.chosen = theme === systemTheme() ? null : theme;
    this.useStorage((storage) => {
      if (this.chosen === null) storage.removeItem(KEY);
      else storage.setItem(KEY, theme);
    });
    this.apply();
    this.changed();
  }

  private apply(): void {
    document.documentElement.dataset["theme"] = this.chosen ?? systemTheme();
  }

  private useStorage(use: (storage: Storage) => unknown): void {
    try {
      use(localStorage);
    } catch {
      // Storage may be forbidden, and then the choice lasts as long as the page.
    }
  }
}
