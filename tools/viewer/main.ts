// Starts the viewer on the data that the page carries.
import { showFailure } from "./app/failure";
import { Viewer } from "./app/viewer";
import { load } from "./data";

async function start(): Promise<void> {
  const viewer = new Viewer();
  viewer.show(await load());
  performance.measure("dunlin-first-draw");
}

start().catch(showFailure);
