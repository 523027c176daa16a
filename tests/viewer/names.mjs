// Names are text wherever they appear, and what cannot be seen is spelled out.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { open, pointAt, press, rows, tab, texts } from "./browser.mjs";
import { collapsed, newPath, pageOf, recording } from "./command.mjs";

const MARKUP = "</script><img src=x><!--";
const TEXT_FIELDS = new Set(
  "title source selectors text summary notes names name thread trace zone method stack frames".split(
    " ",
  ),
);

/** The page with something odd after each piece of text that came from the user or the JVM. */
function withOddText(path, odd) {
  const spoil = (key, value, isText) => {
    if (typeof value === "string") return isText ? value + odd : value;
    if (Array.isArray(value)) return value.map((it) => spoil(key, it, isText));
    if (typeof value !== "object" || value === null) return value;
    const isOurs = (name) =>
      name === "name" && ["events", "values", "stacks", "spans"].includes(key);
    return Object.fromEntries(
      Object.entries(value).map(([name, it]) => [
        name,
        spoil(name, it, TEXT_FIELDS.has(name) && !isOurs(name)),
      ]),
    );
  };
  const html = readFileSync(path, "utf8").replace(
    /(id="dunlin-data"[^>]*>)([^<]*)/,
    (_, tag, base64) => {
      const bytes = gunzipSync(Buffer.from(base64, "base64"));
      const end = bytes.indexOf("\n");
      const head = JSON.stringify(spoil("", JSON.parse(bytes.subarray(0, end)), false));
      return (
        tag + gzipSync(Buffer.concat([Buffer.from(head), bytes.subarray(end)])).toString("base64")
      );
    },
  );
  const spoiled = newPath("html");
  writeFileSync(spoiled, html);
  return spoiled;
}

test("odd frames are legible", async () => {
  const names = [
    [MARKUP, MARKUP],
    ["esc\x1b[31m", "esc\\u001b[31m"],
    ["bidi\u202egnp.exe", "bidi\\u202egnp.exe"],
    ["東京𝒳😀", "東京𝒳😀"],
    ["x" + "😀".repeat(15_000), `x${"😀".repeat(99)}… (60001 bytes in all)`],
  ];
  await open(pageOf(collapsed(names.map(([name], i) => `${name} ${100 - i}`))));
  for (const [i, [, shown]] of names.entries()) {
    assert.equal((await pointAt(1, (i + 0.5) / names.length)).split(" | ")[0], shown);
  }
  await press("3");
  assert.deepEqual(
    (await rows("Flat profile")).map((row) => row.at(-1)),
    names.map(([, shown]) => shown),
  );
});

test("odd text is harmless in every view", async () => {
  for (const name of ["requests", "memory"]) {
    await open(withOddText(pageOf(recording(name)), `${MARKUP}\0\n\x1b\u202e`));
    const views = await texts("nav button");
    for (const [index, view] of views.entries()) {
      await press(String(index + 1));
      const [all, added, overflow] = await tab.evaluate(() => [
        document.title + document.body.textContent,
        document.querySelectorAll("img, body script").length,
        document.documentElement.scrollWidth - innerWidth,
      ]);
      assert.ok(all.includes(`${MARKUP}\\u0000\\u000a\\u001b\\u202e`), view);
      assert.doesNotMatch(all, /[\p{Cc}\p{Cf}]/u, view);
      assert.equal(added, 0, view);
      assert.ok(overflow <= 0, view);
    }
  }
});
