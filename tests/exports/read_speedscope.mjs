// node read_speedscope.mjs NODE_MODULES FILE...
// Holds each file against speedscope's schema, and lists its profiles and their stacks in FILE.txt.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import process from "node:process";

const [modules, ...files] = process.argv.slice(2);
const require = createRequire(`${modules}/`);
const Ajv = require("ajv");
const validate = new Ajv().compile(require("speedscope/dist/release/file-format-schema.json"));
assert(!validate({ profiles: [{ type: "sampled" }] }), "the schema lets anything pass");

for (const file of files) {
  const document = JSON.parse(readFileSync(file, "utf8"));
  assert(validate(document), `${file}: ${JSON.stringify(validate.errors)}`);
  const names = document.shared.frames.map(({ name, file: source, line }) =>
    line === undefined ? name : `${name} in ${source} at ${line}`,
  );
  const lines = document.profiles.flatMap(({ name, unit, endValue, samples, weights }) => {
    assert.equal(samples.length, weights.length);
    assert(samples.flat().every((frame) => frame in names));
    return [
      `# ${name}: ${endValue} ${unit}`,
      ...samples.map((stack, i) => `${stack.map((frame) => names[frame]).join(";")} ${weights[i]}`),
    ];
  });
  writeFileSync(`${file}.txt`, lines.join("\n") + "\n");
}
