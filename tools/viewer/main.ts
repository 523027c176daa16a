// Starts the viewer on the data that the page carries.
import { Viewer } from "./app/viewer";
import { load } from "./data";
import { emptyState, fill } from "./widgets/dom";

async function start(): Promise<void> {
  const viewer = new Viewer();
  viewer.show(await load());
  performance.measure("dunlin-first-draw");
}

start().catch((error: unknown) => {
  const cause = error instanceof Error ? error.message : String(error);
  const advice =
    "The file may have been cut short or changed, or this browser may be too old. It says: ";
  fill(document.body, emptyState("This profile cannot be shown", advice, cause));
});
