// Makes pages and reports with the command.
import { execFileSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const scratch = mkdtempSync(join(process.env.TEST_TMPDIR ?? tmpdir(), "viewer-"));
let filesMade = 0;

export function newPath(extension) {
  return join(scratch, `${filesMade++}.${extension}`);
}

// It is not the browser's, which is UTC.
export const ZONE = "IST-5:30";

export function dunlin(...args) {
  const env = { ...process.env, TZ: ZONE };
  return execFileSync(process.env.DUNLIN, args, { env, encoding: "utf8" });
}

export function recording(name) {
  return `tests/recording/data/version1/${name}`;
}

export function report(source, ...flags) {
  return JSON.parse(dunlin("report", source, "--json", ...flags));
}

export function collapsed(lines) {
  const path = newPath("collapsed");
  writeFileSync(path, lines.join("\n") + "\n");
  return path;
}

export function pageOf(source, ...flags) {
  const path = newPath("html");
  dunlin("export", source, "--format", "html", "-o", path, ...flags);
  return path;
}
