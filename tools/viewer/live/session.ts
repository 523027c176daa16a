// Keeps a served page in step with its address and with the recording.
import type { Change } from "../app/state";
import { Viewer } from "../app/viewer";
import { type Edit, edited, isFollowing, lastAsked } from "./address";
import { Bar } from "./bar";
import { Hands } from "./hands";
import { type Answer, Refusal, type Served, fetchAnswer } from "./served";

const LEAST_PAUSE_MS = 2000;
/** Following then keeps the server and the browser busy for a fifth of the time at most. */
const PAUSE_PER_WORK = 4;
const LONGEST_PAUSE_MS = 300_000;
const READING_MS = 8000;

function pauseAfter(workMs: number): number {
  return Math.min(LONGEST_PAUSE_MS, Math.max(LEAST_PAUSE_MS, workMs * PAUSE_PER_WORK));
}

/** Without the time that the user took to type a password. */
function firstWorkMs(): number {
  const [page] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return page.responseEnd - page.requestStart;
}

export class Session {
  private readonly bar = new Bar({
    chooseRange: (edit) => {
      this.choose(edit, { from: "", to: "" });
    },
    chooseJvms: (edit) => {
      this.choose(edit, { jvm: "" });
    },
    toggleFollowing: () => {
      this.toggleFollowing();
    },
  });
  private readonly viewer = new Viewer(this.bar);
  private readonly hands = new Hands();
  private served: Served;
  private search = location.search;
  private loading = new AbortController();
  private timer = 0;

  constructor(first: Answer) {
    this.served = first.served;
    this.bar.resetFields();
    this.show(first);
    this.followIn(pauseAfter(firstWorkMs()));
    addEventListener("popstate", () => {
      if (location.search !== this.search) void this.load(location.search, null);
    });
  }

  private choose(edit: Edit, change: Change): void {
    void this.load(edited(edit), change);
  }

  private toggleFollowing(): void {
    const hasEnd = lastAsked("to") !== "";
    if (hasEnd && !isFollowing()) {
      this.choose({ to: "", follow: "" }, {});
      return;
    }
    this.search = edited({ follow: isFollowing() && !hasEnd ? "off" : "" });
    history.replaceState(null, "", location.pathname + this.search + location.hash);
    this.bar.show(this.served);
    void this.follow();
  }

  /** Ends what was under way, so that the server does too. */
  private startOver(): AbortSignal {
    clearTimeout(this.timer);
    this.loading.abort();
    this.loading = new AbortController();
    return this.loading.signal;
  }

  /** With a `change` it is a new step in the history, which is taken only if the loading works. */
  private async load(search: string, change: Change | null): Promise<void> {
    const signal = this.startOver();
    const start = performance.now();
    this.bar.say("Loading…");
    try {
      const answer = await fetchAnswer(search, null, signal);
      if (signal.aborted || answer === null) return;
      if (change !== null) {
        history.pushState(null, "", location.pathname + search + location.hash);
        this.viewer.store.amend(change);
      }
      this.search = search;
      this.bar.resetFields();
      this.show(answer);
      this.bar.say("");
      this.followIn(pauseAfter(performance.now() - start));
    } catch (error) {
      if (signal.aborted) return;
      this.bar.show(this.served);
      this.complain(error);
      // Following takes the message away.
      this.followIn(READING_MS);
    }
  }

  private followIn(ms: number): void {
    this.timer = setTimeout(() => void this.follow(), ms);
  }

  private async follow(): Promise<void> {
    const signal = this.startOver();
    if (!isFollowing() && this.served.lack === null) {
      this.bar.say("");
      return;
    }
    const start = performance.now();
    try {
      if (!document.hidden && !this.hands.areBusy) {
        const answer = await fetchAnswer(this.search, this.served.version, signal);
        if (signal.aborted) return;
        this.takeNews(answer);
      }
    } catch (error) {
      if (signal.aborted) return;
      this.complain(error);
    }
    this.followIn(pauseAfter(performance.now() - start));
  }

  private takeNews(answer: Answer | null): void {
    const { hands, viewer } = this;
    if (answer !== null && (hands.haveSelectedText || viewer.wouldLoseChoice(answer.data))) {
      this.bar.say("New data is held back, to keep what you have selected");
      return;
    }
    this.bar.say("");
    if (answer === null || this.hands.areBusy) return;
    this.show(answer);
    this.hands.pointAgain();
  }

  private show({ served, data }: Answer): void {
    this.served = served;
    this.bar.show(served);
    if (data !== null) this.viewer.show(data);
    else this.viewer.showLack(served.lack?.heading ?? "", served.lack?.advice ?? "");
  }

  private complain(error: unknown): void {
    this.bar.say(error instanceof Refusal ? error.message : "The server does not answer", true);
  }
}
