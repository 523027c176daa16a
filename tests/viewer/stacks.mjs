// The flame graph and the tables, on stacks whose answers are plain to see.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import {
  back,
  clickOn,
  colourAt,
  exact,
  open,
  pointAt,
  press,
  rows,
  state,
  tab,
  text,
  texts,
  tooltip,
  visit,
} from "./browser.mjs";
import { collapsed, newPath, pageOf } from "./command.mjs";

const STACKS = [
  "a.App.main;a.Tree.walk;a.Tree.walk;a.Tree.walk;b.Io.read 40",
  "a.App.main;a.Tree.walk;a.Tree.walk 20",
  "a.App.main;a.App.load;b.Io.read 30",
  "a.App.main;memcpy 10",
];

function amountsAndNames(table) {
  return table.map((row) => `${row[0]} ${row.at(-1)}`);
}

test("zoom, search, inversion and Back", async () => {
  await open(pageOf(collapsed(STACKS)));
  assert.equal(await exact(), 100);
  assert.deepEqual(await texts(".timeline"), []);
  assert.match(await pointAt(2, 0.7), /^a.App.load \| 30\b.*30.0%$/);
  assert.match(await pointAt(3, 0.5), /^a.Tree.walk \| 60\b.* \| 20\b/);
  assert.equal(await pointAt(3, 0.95), "");
  const [java, native] = [await colourAt(2, 0.7), await colourAt(2, 0.95)];
  assert.ok(java[1] > java[0] && native[0] > native[1], "Java is green, and native code orange");

  await pointAt(2, 0.7);
  await tab.mouse.down();
  await tab.mouse.up();
  assert.match(await pointAt(3, 0.99), /^b.Io.read \| 30\b/);
  const measures = await tab.evaluate(() =>
    performance.getEntriesByType("measure").map(({ name }) => name),
  );
  assert.deepEqual(measures, ["dunlin-first-draw", "dunlin-zoom"]);
  await tab.reload();
  await tab.waitForSelector(".flame");
  assert.match(await pointAt(2, 0.1), /^a.App.load/);
  await back();
  assert.match(await pointAt(2, 0.1), /^a.Tree.walk/);

  await press("/");
  await tab.keyboard.type("WALK");
  assert.equal(await exact("matched"), 60);
  assert.notDeepEqual(await colourAt(2, 0.3), await colourAt(2, 0.7));
  await tab.keyboard.type("|b.*ad");
  assert.equal(await exact("matched"), 90);
  await press("Escape", "i");
  assert.deepEqual(await state(), { invert: "1" });
  await press("ArrowDown", "ArrowDown", "ArrowRight");
  assert.match(await tooltip(), /^a.App.load \| 30\b/);
  await press("Enter", "Backspace");
  assert.match(await pointAt(1, 0.99), /^b.Io.read \| 70\b/);
});

test("the tree and the table, with callers and callees", async () => {
  await open(pageOf(collapsed(STACKS)), "#view=tree");
  const tree = async () => amountsAndNames(await rows("Call tree"));
  const closed = ["100 a.App.main", "60 a.Tree.walk", "30 a.App.load", "10 memcpy"];
  assert.deepEqual(
    await tree(),
    closed.toSpliced(2, 0, "60 a.Tree.walk", "40 a.Tree.walk", "40 b.Io.read"),
  );
  await press("ArrowDown", "ArrowDown", "ArrowLeft");
  assert.deepEqual(await tree(), closed);
  await clickOn("Total", ".head");
  assert.deepEqual(await tree(), [closed[0], ...closed.slice(1).reverse()]);

  await press("3");
  assert.deepEqual(amountsAndNames(await rows("Called by")), ["40 a.Tree.walk", "30 a.App.load"]);
  await press("ArrowDown");
  assert.deepEqual((await rows("Flat profile"))[1], ["20", "20.0%", "60", "60.0%", "a.Tree.walk"]);
  assert.deepEqual(amountsAndNames(await rows("Called by")), ["60 a.App.main"]);
  assert.deepEqual(amountsAndNames(await rows("Calls")), ["60 a.Tree.walk"]);
  await visit("view=tree&level=package");
  assert.deepEqual((await tree()).slice(0, 2), ["100 a", "70 b"]);
  await visit("view=table&search=nowhere");
  assert.equal(await text(".empty:not([hidden]) h2"), "No name matches");
});

test("themes follow the system until switched, and ? lists the keys", async () => {
  await open(pageOf(collapsed(STACKS)));
  const isDark = async () => (await colourAt(1, 0.5))[1] < 128;
  assert.ok(!(await isDark()));
  await tab.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  await tab.waitForSelector("[data-theme=dark]");
  assert.ok(await isDark());
  await press("t");
  assert.ok(!(await isDark()));
  await press("t");
  await tab.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "light" }]);
  await tab.waitForSelector("[data-theme=light]");
  await press("?");
  assert.match(await text("dialog[open]"), /Invert/);
});

test("a stack of 65,536 frames beside 5,000 methods", async () => {
  const deep = `${"a.Deep.down;".repeat(65_535)}a.Deep.bottom 50000`;
  const wide = Array.from({ length: 5000 }, (_, i) => `a.Wide.m${i} 10`);
  await open(pageOf(collapsed([deep, ...wide])), "#search=down");
  assert.equal(await exact("matched"), 50_000);
  await press("Escape", "ArrowDown", "Enter");
  await visit(`zoom=${(await state()).zoom}*65535`);
  await press("ArrowDown");
  assert.match(await tooltip(), /^a.Deep.bottom \| 50,000/);
  await press("i", "ArrowDown", "ArrowDown");
  assert.match(await tooltip(), /^a.Deep.down \| 50,000/);

  await press("3", "End");
  const shown = await rows("Flat profile");
  assert.ok(shown.length < 60);
  assert.deepEqual(shown.at(-1), ["–", "–", "50,000", "50.0%", "a.Deep.down"]);
});

test("a damaged page says so", async () => {
  const path = newPath("html");
  const whole = readFileSync(pageOf(collapsed(STACKS)), "utf8");
  writeFileSync(path, whole.slice(0, -100));
  await open(path);
  assert.equal(await text(".empty h2"), "This profile cannot be shown");
});
