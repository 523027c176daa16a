// The page of `dunlin serve` loads what is chosen, and follows the recording.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  allowRequests,
  back,
  clickOn,
  drag,
  exact,
  pointAt,
  press,
  rows,
  state,
  tab,
  text,
  texts,
} from "./browser.mjs";
import { ZONE, newPath, recording, report } from "./command.mjs";

// `timing` is six hours before `memory`, and `requests` three hours after it.
function add(folder, name) {
  mkdirSync(folder, { recursive: true });
  const [file] = readdirSync(recording(name));
  copyFileSync(join(recording(name), file), join(folder, "part"));
  renameSync(join(folder, "part"), join(folder, file));
}

// A live page's pauses would be most of these tests' time.
function shortenPauses() {
  const usual = setTimeout;
  window.setTimeout = (act, ms) => usual(act, ms === 2000 ? 100 : ms);
}

async function serve(context, names, env = {}) {
  const folder = newPath("rec");
  for (const name of names) add(folder, name);
  const server = spawn(process.env.DUNLIN, ["serve", folder, "--listen", "127.0.0.1:0"], {
    env: { ...process.env, TZ: ZONE, ...env },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [line] = await once(server.stdout, "data");
  const [url] = /http:\S+/.exec(line);
  const { identifier } = await tab.evaluateOnNewDocument(shortenPauses);
  context.after(async () => {
    await tab.removeScriptToEvaluateOnNewDocument(identifier);
    await tab.goto("about:blank");
    server.kill();
  });
  allowRequests(new URL(url).host);
  return { folder, url, server };
}

async function open(url) {
  await tab.goto(url);
  await tab.waitForSelector("main");
}

function until(selector, wanted) {
  const has = (where, what) => document.querySelector(where)?.textContent.includes(what);
  return tab.waitForFunction(has, { polling: 50 }, selector, wanted);
}

async function loaded(act) {
  await act();
  await tab.waitForFunction(() => document.querySelector(".message").textContent !== "Loading…");
}

async function query() {
  return Object.fromEntries(new URLSearchParams(await tab.evaluate(() => location.search)));
}

function allocated(folder, ...flags) {
  return report(folder, "--event", "alloc", "--view", "flat", ...flags).total;
}

test("served: presets, typed times, the chosen time and the JVM", async (context) => {
  const { folder, url } = await serve(context, ["timing", "memory"]);
  await open(`${url}#event=alloc`);
  assert.equal(await text("h1"), "Shop");
  assert.deepEqual(await texts('.bar [aria-pressed="true"]'), ["15m", "Live"]);
  assert.equal(await exact(), allocated(folder, "--last", "15m"));

  await loaded(() => clickOn("All", ".bar"));
  assert.equal(await text("h1"), "shop.Shop, Shop");
  await loaded(() => tab.select('[aria-label="Load"]', "jvm 1b9f9114"));
  assert.deepEqual(await query(), { from: "+0s", jvm: "1b9f9114" });
  assert.equal(await text("h1"), "Shop");

  await drag(0.3, 0.7);
  const [brushed, range] = [await exact(), await text(".range")];
  assert.ok(brushed > 0 && brushed < allocated(folder));
  await loaded(() => clickOn("Load this time in full detail"));
  const { from, to } = await query();
  assert.match(from, /\+05:30$/);
  assert.equal(allocated(folder, "--from", from, "--to", to), brushed);
  assert.deepEqual([await exact(), await text(".range")], [brushed, range]);
  assert.deepEqual(await state(), { event: "alloc" });
  assert.deepEqual(await texts('.bar [aria-pressed="true"]'), []);

  await loaded(back);
  assert.equal((await query()).from, "+0s");
  assert.ok("from" in (await state()));
  await tab.type('[aria-label="From"]', "-1");
  await loaded(() => press("Enter"));
  assert.match(await text(".message"), /bad from '-1'.*add s, m, h or d/);
  assert.equal((await query()).from, "+0s");
  await loaded(() => press("s", "Enter"));
  assert.equal(await exact(), allocated(folder, "--from", "-1s"));
});

test("served: new data keeps the zoom, the search and the keyboard", async (context) => {
  const { folder, url } = await serve(context, ["memory"]);
  await open(`${url}?last=24h#event=alloc`);
  const zoomed = async () => (await pointAt(2, 0.5)).split(" | ")[0];
  const [widest, name] = [await zoomed(), (await pointAt(2, 0.97)).split(" | ")[0]];
  assert.ok(name !== "" && name !== widest);
  await tab.mouse.down();
  await tab.mouse.up();
  await tab.hover(".brush");
  await press("/", "S", "h");
  const before = await state();
  assert.ok(before.zoom);

  // An earlier run gives every name another place in the data.
  add(folder, "timing");
  await until("h1", "shop.Shop, Shop");
  assert.equal((await texts(".tooltip")).length, 1);
  assert.equal(await zoomed(), name);
  await press("o");
  assert.deepEqual(await state(), { ...before, search: "Sho" });
  await tab.reload();
  await tab.waitForSelector("main");
  assert.equal(await zoomed(), name);
});

test("served: waits for a JVM, with a password, and keeps open rows", async (context) => {
  const { folder, url, server } = await serve(context, [], { DUNLIN_TOKEN: "sesame" });
  await open(`${url.replace("//", "//me:sesame@")}?last=24h#view=sites&event=alloc`);
  assert.equal(await text(".empty h2"), "Waiting for a JVM");
  add(folder, "memory");
  await until("h1", "Shop");
  const names = async () => (await rows("Sites")).map((row) => row.at(-1));
  const atFirst = await names();
  await tab.click(".twisty");
  const closed = await names();
  assert.notDeepEqual(closed, atFirst);
  add(folder, "timing");
  await until("h1", "shop.Shop, Shop");
  assert.deepEqual((await names()).slice(0, 2), closed.slice(0, 2));
  server.kill();
  await until(".message", "does not answer");
});

test("served: pauses, and holds a chosen time that would slide away", async (context) => {
  const { folder, url } = await serve(context, ["memory"]);
  await open(`${url}?follow=off&last=2s`);
  add(folder, "requests");
  await drag(0.3, 0.7);
  await clickOn("Live");
  assert.deepEqual(await query(), { last: "2s" });
  await until(".message", "held back");
  assert.equal(await text("h1"), "Shop");
  await clickOn("Show all");
  await until("h1", "Till");
  await clickOn("Live");
  assert.deepEqual(await query(), { last: "2s", follow: "off" });
});
