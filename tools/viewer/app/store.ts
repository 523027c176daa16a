// Holds the state and keeps the browser's history in step with it.
import { type Change, type State, fragmentOf, parseFragment } from "./state";

export class Store {
  state: State = parseFragment(location.hash);

  constructor(private readonly changed: () => void) {
    addEventListener("popstate", () => {
      this.become(parseFragment(location.hash));
    });
  }

  /** A step that Back undoes. */
  go(change: Change): void {
    this.apply(change, "pushState");
  }

  /** For what changes with every key. */
  amend(change: Change): void {
    this.apply(change, "replaceState");
  }

  private apply(change: Change, how: "pushState" | "replaceState"): void {
    const state = { ...this.state, ...change };
    const fragment = fragmentOf(state);
    if (fragment === fragmentOf(this.state)) return;
    try {
      history[how](null, "", fragment);
    } catch {
      // A sandboxed frame, or a browser that limits the rate: only the address falls behind.
    }
    this.become(state);
  }

  private become(state: State): void {
    this.state = state;
    this.changed();
  }
}
