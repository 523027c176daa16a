// The tabs, in order.
import type { PageData } from "../data";
import { callTreeView } from "./call-tree";
import { countersView } from "./counters";
import { flameView } from "./flame";
import { flatView } from "./flat";
import { leaksView } from "./leaks";
import { recordingView } from "./recording";
import { requestsView } from "./requests";
import { sitesView } from "./sites";
import type { View } from "./view";

const VIEWS = [
  flameView,
  callTreeView,
  flatView,
  sitesView,
  leaksView,
  countersView,
  requestsView,
  recordingView,
];

export function viewsOf(data: PageData): View[] {
  return VIEWS.filter((view) =>
    "events" in view ? view.events(data).length > 0 : view.isOffered(data),
  );
}
