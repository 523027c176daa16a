// All tests share one process, and so one start of the browser.
import { after, afterEach, before } from "node:test";
import { expectNoTrouble, startBrowser, stopBrowser } from "./browser.mjs";

before(startBrowser);
afterEach(expectNoTrouble);
after(stopBrowser);

await import("./recordings.mjs");
await import("./stacks.mjs");
await import("./names.mjs");
await import("./comparison.mjs");
await import("./served.mjs");
