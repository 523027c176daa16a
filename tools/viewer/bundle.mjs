// node bundle.mjs MODULES OUTPUT
// Bundles the viewer into all of a page but its data. An OUTPUT that ends in .c gets that as a C
// string, and the same for `dunlin serve`, which alone has code that makes requests.
// MODULES is the node_modules folder.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const [script, modules, output] = process.argv.slice(1);
const esbuild = createRequire(`${modules}/`)("esbuild");

function bundle(entry) {
  const { outputFiles } = esbuild.buildSync({
    entryPoints: [join(dirname(script), entry)],
    nodePaths: [modules],
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    legalComments: "none",
    write: false,
  });
  const { text } = outputFiles[0];
  if (/<!--|<\/script|<\/style/i.test(text)) throw new Error(`${entry} would end its element`);
  return text;
}

function hashOf(text) {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

function asC(name, text) {
  const escape = (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`;
  const literal = Buffer.from(text).toString("latin1").replace(/[^ -~]|["?\\]/g, escape);
  return `const char ${name}[] = "${literal}";\n`;
}

function pageOf(codeEntry, styleEntry, { allowed = [], head = "" } = {}) {
  const [code, style] = [bundle(codeEntry), bundle(styleEntry)];
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(code)}`,
    `style-src ${hashOf(style)}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    ...allowed,
  ].join("; ");

  // A module runs once the whole document has been read, so the data can follow it.
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Dunlin</title>${head}
<!-- This page includes uPlot.

${readFileSync(join(modules, "uplot/LICENSE"), "utf8").trim()}
-->
<style>${style}</style>
<script type="module">${code}</script>
<body>
<noscript>This page draws its profile with JavaScript, which is switched off.</noscript>
`;
}

const exported = pageOf("main.ts", "viewer.css");
const served = pageOf("live/main.ts", "live/live.css", {
  allowed: ["connect-src 'self'", "img-src data:"],
  head: '<link rel="icon" href="data:,">',
});
const asSource = asC("viewer_html", exported) + asC("served_viewer_html", served);
writeFileSync(output, output.endsWith(".c") ? asSource : exported);
