// The differential flame graph and its table.
import assert from "node:assert/strict";
import { test } from "node:test";
import { colourAt, open, pointAt, press, rows } from "./browser.mjs";
import { collapsed, dunlin, newPath } from "./command.mjs";

test("what grew is red, what shrank is blue, and noise is grey", async () => {
  const before = collapsed([
    "main;grows 2000",
    "main;shrinks 4000",
    "main;steady 3000",
    "main;goes 1000",
  ]);
  const after = collapsed(["main;grows 5000", "main;shrinks 1980", "main;steady 3020"]);
  const path = newPath("html");
  dunlin("diff", before, after, "-o", path);
  await open(path);
  assert.match(await pointAt(2, 0.2), /^grows \| .* \| \+150.0%$/);
  assert.match(await pointAt(2, 0.6), /^steady \| .*within noise$/);
  const redness = async (fraction) => {
    const [red, , blue] = await colourAt(2, fraction);
    return Math.trunc((red - blue) / 30);
  };
  assert.ok((await redness(0.2)) > 0);
  assert.ok((await redness(0.6)) === 0);
  assert.ok((await redness(0.9)) < 0);
  await press("v");
  assert.match(await pointAt(2, 0.95), /^goes \| .*gone$/);
  await press("3");
  const names = (await rows("Flat profile")).map((row) => row.at(-1));
  assert.deepEqual(names.slice(0, 4), ["grows", "shrinks", "goes", "steady"]);
});
