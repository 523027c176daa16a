// Pages of real recordings agree with the command's reports.
import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import {
  back,
  clickOn,
  drag,
  exact,
  open,
  press,
  rows,
  state,
  tab,
  text,
  texts,
  visit,
} from "./browser.mjs";
import { dunlin, newPath, pageOf, recording, report } from "./command.mjs";

const UNITS = { ns: 1, µs: 1e3, ms: 1e6, s: 1e9 };

function assertDuration(shown, ns, tolerance = 0.005) {
  const [amount, unit] = shown.split(" ");
  assert.ok(Math.abs(amount * UNITS[unit] - ns) <= tolerance * ns, `${shown} is not ${ns} ns`);
}

async function chosenTime() {
  const { from, to } = await state();
  const flag = (name, ms) => (ms === undefined ? [] : [name, new Date(Number(ms)).toISOString()]);
  assert.ok(from !== undefined || to !== undefined);
  return [...flag("--from", from), ...flag("--to", to)];
}

test("memory: totals, a drag, sites, leaks and counters", async () => {
  const source = recording("memory");
  const total = (...flags) => report(source, "--view", "flat", "--cutoff", "100%", ...flags).total;
  await open(pageOf(source));
  assert.deepEqual(await texts("nav button"), [
    "Flame graph",
    "Call tree",
    "Table",
    "Sites",
    "Leaks",
    "Counters",
    "Recording",
  ]);
  assert.match(await text(".range"), /^2026-12-26 13:41:15.035 to 13:41:17.600 IST/);
  assert.ok(!(await text(".tracks")).includes("Latency"));
  const { percent } = JSON.parse(dunlin("info", source, "--json")).jvms[0].cost;
  assert.ok((await text(".health")).includes(`Cost ${percent.toFixed(1)}% of CPU`));

  const choices = [
    ["alloc", "bytes"],
    ["alloc", "objects"],
    ["live", "bytes"],
    ["nativemem", "bytes"],
    ["nativemem", "live-bytes"],
  ];
  for (const [event, value] of choices) {
    await visit(`event=${event}&value=${value}`);
    assert.equal(await exact(), total("--event", event, "--value", value), `${event} ${value}`);
  }
  await drag(0.6, 0.3);
  const { from, to } = await state();
  for (const [event, value] of choices) {
    await visit(`event=${event}&value=${value}&from=${from}&to=${to}`);
    const flags = ["--event", event, "--value", value];
    assert.equal(await exact(), total(...flags, ...(await chosenTime())), `${event} ${value}`);
    assert.notEqual(await exact(), total(...flags), `${event} ${value}`);
  }

  await visit("view=sites&event=alloc");
  const [largest, itsSite] = report(source, "--view", "sites").rows;
  const [first, second] = await rows("Sites");
  assert.deepEqual([first.at(-1), second.at(-1)], [largest.name, itsSite.name]);
  await press("4", "ArrowDown", "ArrowDown", "Enter");
  assert.equal((await state()).view, "flame");
  assert.equal(await exact(), itsSite.total);

  await clickOn("Leaks");
  assert.deepEqual(await texts(".card h3"), [
    "1. Native memory from Shop.direct",
    "2. Native memory from Shop.inflate",
  ]);
  await clickOn("Flame graph", ".card");
  assert.equal(await exact(), 5 * 2 ** 20);

  await clickOn("Counters");
  assert.deepEqual((await texts(".card .titled:first-child")).slice(0, 2), [
    "Classes loaded460",
    "Exceptions created150",
  ]);
  await clickOn("Flame graph", ".card:nth-child(2)");
  await press("1", "ArrowRight");
  assert.match(await text(".tooltip"), /^Exceptions createdTotal150 events/);
});

test("timing: calls, self, total and percentiles", async () => {
  const source = recording("timing");
  await open(pageOf(source), "#view=table&event=time");
  const expected = report(source, "--event", "time");
  assert.equal(await exact(), expected.total);
  const shown = await rows("Flat profile");
  for (const name of ["shop.Shop$Cart.total", "shop.Shop.main", "shop.Shop$Tax.refuse"]) {
    const row = expected.rows.find((it) => it.name === name);
    const [calls, self, , total, p50, p99] = shown.find((it) => it.at(-1) === name);
    assert.equal(Number(calls), row.calls);
    assertDuration(self, row.self);
    assertDuration(total, row.total);
    assertDuration(p50, row.latency.p50_ns, 0.03);
    assertDuration(p99, row.latency.p99_ns, 0.03);
  }
  await clickOn("Calls", ".head");
  const [mostCalled] = await rows("Flat profile");
  assert.deepEqual([mostCalled[0], mostCalled.at(-1)], ["10,000", "shop.Shop$Cart.size"]);
});

test("requests: threads, levels, causes and a request's flame graph", async () => {
  const source = recording("requests");
  await open(pageOf(source), "#event=wall&value=ns");
  const wall = (...flags) => report(source, "--event", "wall", "--value", "ns", ...flags);
  await tab.select("select[aria-label=Thread]", "main");
  assert.equal(await exact(), wall("--thread", "main").total);
  await press("3", "l");
  const classes = wall("--thread", "main", "--level", "class", "--cutoff", "0").rows;
  const shown = await rows("Flat profile");
  assert.ok(shown.length > 10);
  assert.equal(shown[0].at(-1), classes[0].name);
  for (const [, , total, , name] of shown)
    assertDuration(total, classes.find((it) => it.name === name).total);

  await visit("view=requests");
  assert.deepEqual((await texts(".summary td")).slice(0, 3), ["Till.sell", "200", "806"]);
  const { slowest } = report(source, "--event", "span");
  assertDuration((await rows("Slowest requests"))[0][0], slowest[0].ns);
  const details = await text("aside");
  for (const part of [slowest[0].trace, "zone東京", "slept in Till.nap", "Other waiting 113 ms"]) {
    assert.ok(details.includes(part), part);
  }
  await tab.type("input", "Drawer");
  assert.equal((await rows("Slowest requests")).length, 1);
  assert.match(await text("aside"), /waited for a Till\$Drawer in Till.open/);
  await clickOn("Flame graph", "aside");
  await clickOn("Lock waits");
  assert.equal(await exact(), 60516824);
  await back();
  await back();
  assert.deepEqual(await state(), { view: "requests", search: "Drawer" });

  await visit(`view=requests&to=${slowest[0].start_ms - 30}`);
  assert.ok(!(await text("main")).includes(slowest[0].trace));

  await visit("event=wall");
  await press("Enter", "+", "+", "]");
  assert.equal(await exact(), report(source, "--event", "wall", ...(await chosenTime())).total);
  await press("Escape");
  assert.deepEqual(await state(), { event: "wall" });
});

test("an empty choice and a damaged recording say so", async () => {
  const source = recording("requests");
  await open(pageOf(source, "--include", "nowhere"));
  assert.match(await text(".empty"), /Nothing matches --include nowhere/);
  await open(pageOf(source, "--exclude", "Till.sell"), "#event=wall");
  assert.ok((await exact()) > 0);
  await visit("event=wall&only=request.0");
  assert.match(await text(".empty"), /within this request/);
  assert.ok((await text(".health")).includes("Nothing lost"));

  const torn = newPath("dunlin");
  copyFileSync(`${source}/${readdirSync(source)[0]}`, torn);
  appendFileSync(torn, "torn");
  await open(pageOf(torn));
  assert.ok((await text(".health")).includes("Lost: damaged parts"));
});

test("a bad fragment shows the whole profile", async () => {
  const source = recording("requests");
  const fields = "view event value jvm thread level from to only zoom sort row".split(" ");
  const all = (value) => fields.map((field) => `${field}=${value}`).join("&");
  const { total } = report(source);
  await open(pageOf(source), "#%%%&&==%ff");
  for (const fragment of [
    ...["__proto__", "-1", "1e999", "999999999999999", "%00"].map(all),
    "from=1798284494800&to=1798284494600&zoom=0*999999999999.x",
    "only=request.99&view=table&sort=-length",
    "only=site.method.99999&view=tree",
    "only=leak.0.length",
  ]) {
    await visit(fragment);
    assert.equal(await exact(), total, fragment);
  }
});
