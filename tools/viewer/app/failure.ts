// What is left to show when the page's own data cannot be read.
import { emptyState, fill } from "../widgets/dom";

export function showFailure(error: unknown): void {
  const cause = error instanceof Error ? error.message : String(error);
  const advice =
    "The file may have been cut short or changed, or this browser may be too old. It says: ";
  fill(document.body, emptyState("This profile cannot be shown", advice, cause));
}
