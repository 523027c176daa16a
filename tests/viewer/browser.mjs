// One Chromium with one tab, driven as a user would. An error in the page, a breach of its policy
// or a request for anything but the page fails the test in which it happens.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { scratch } from "./command.mjs";

const puppeteer = createRequire(`${process.env.DUNLIN_NODE_MODULES}/`)("puppeteer-core");
const PATIENCE_MS = 200_000;
const FLAME_ROW = 18;
const trouble = [];
const servers = [];
let browser;
export let tab;

export async function startBrowser() {
  browser = await puppeteer.launch({
    executablePath: process.env.DUNLIN_CHROMIUM,
    pipe: true,
    timeout: PATIENCE_MS,
    userDataDir: join(scratch, "profile"),
    env: { ...process.env, HOME: scratch, TZ: "UTC" },
    defaultViewport: { width: 1200, height: 800 },
    // Chromium's sandbox cannot start as root or inside Bazel's. It looks up no host.
    args: [
      "--no-sandbox",
      "--disable-gpu",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
  [tab] = await browser.pages();
  tab.setDefaultTimeout(PATIENCE_MS);
  tab.on("pageerror", (error) => trouble.push(error.stack));
  tab.on("console", (message) => {
    const isOfServer = /^Failed to load/.test(message.text()) && isServed(message.location().url);
    if (message.type() === "error" && !isOfServer) trouble.push(message.text());
  });
  tab.on("request", (it) => {
    if (!it.isNavigationRequest() && !isServed(it.url())) trouble.push(`request for ${it.url()}`);
  });
}

/** A served page may ask its server for itself, and be refused. */
export function allowRequests(host) {
  servers.push(host);
}

function isServed(url) {
  const { host, pathname } = new URL(url);
  return pathname === "/" && servers.includes(host);
}

export async function stopBrowser() {
  await browser?.close();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}

export function expectNoTrouble() {
  assert.deepEqual(trouble.splice(0), []);
}

export async function open(path, fragment = "") {
  await tab.goto(`${pathToFileURL(path)}${fragment}`);
  await tab.waitForSelector("body > main, body > .empty");
}

/** As if typed into the address bar. */
export function visit(fragment) {
  return tab.evaluate((it) => void (location.hash = it), fragment);
}

export function back() {
  const step = (done) => (
    addEventListener("popstate", () => done(), { once: true }),
    history.back()
  );
  return tab.evaluate(`new Promise(${step})`);
}

export async function state() {
  const fragment = await tab.evaluate(() => location.hash);
  return Object.fromEntries(new URLSearchParams(fragment.slice(1)));
}

export async function press(...keys) {
  for (const key of keys) await tab.keyboard.press(key);
}

export function text(selector) {
  return tab.$eval(selector, (element) => element.textContent);
}

export function texts(selector) {
  return tab.$$eval(selector, (elements) => elements.map((element) => element.textContent));
}

export function clickOn(label, within = "body") {
  const click = (buttons, wanted) => buttons.find((it) => it.textContent === wanted).click();
  return tab.$$eval(`${within} button`, click, label);
}

/** An exact amount of the status line: total, matched, before or after. */
export function exact(which = "total") {
  return tab.$eval(`footer .${which}`, (element) => Number(element.value));
}

/** The cells of the rows that a table has in the document, from the top. */
export function rows(label) {
  return tab.$$eval(`[aria-label="${label}"] .body .row`, (lines) =>
    lines
      .sort((a, b) => a.ariaRowIndex - b.ariaRowIndex)
      .map((line) => [...line.children].map((it) => (it.querySelector(".name") ?? it).textContent)),
  );
}

function placeOf(selector) {
  return tab.$eval(selector, (element) => element.getBoundingClientRect().toJSON());
}

/** Between two fractions of the timeline's width. */
export async function drag(from, to) {
  const { x, y, width } = await placeOf(".brush");
  await tab.mouse.move(x + from * width, y + 10);
  await tab.mouse.down();
  await tab.mouse.move(x + to * width, y + 10);
  await tab.mouse.up();
}

/** Points at a row of the flame graph, at a fraction of its width, and returns the tooltip. */
export async function pointAt(row, fraction) {
  const { x, y, width } = await placeOf(".flame canvas");
  await tab.mouse.move(x + fraction * width, y + (row + 0.5) * FLAME_ROW);
  return tooltip();
}

export async function tooltip() {
  return (await texts(".tooltip :is(.name, dd)")).join(" | ");
}

/** Red, green and blue near a row's top edge, above its text. */
export function colourAt(row, fraction) {
  const read = (canvas, y, across) => [
    ...canvas
      .getContext("2d")
      .getImageData(across * canvas.width, y, 1, 1)
      .data.slice(0, 3),
  ];
  return tab.$eval(".flame canvas", read, row * FLAME_ROW + 1, fraction);
}
