// What a box's colour says: its kind of frame, whether the search found it, or how it changed.
import type { Scene } from "../app/scene";
import type { FrameKind } from "../data";
import type { Branch } from "../model/branch";
import { differenceOf } from "../model/difference";
import { themeColour } from "../widgets/dom";

export const KIND_TITLES: Record<FrameKind, string> = {
  java: "Java",
  inlined: "Inlined",
  native: "Native",
  jvm: "JVM",
  class: "Class",
  label: "Label",
  mark: "Mark",
};

const SHADES = 10;

export function kindOf({ symbols, value }: Scene, { symbol, inlined, total }: Branch): FrameKind {
  return 2 * inlined[value] > total[value] ? "inlined" : (symbols.kinds[symbol] ?? "mark");
}

/** From one theme colour to another, in SHADES steps. */
function ramp(from: string, to: string): string[] {
  const channels = (name: string): number[] =>
    [1, 3, 5].map((at) => parseInt(themeColour(name).slice(at, at + 2), 16));
  const [start, end] = [channels(from), channels(to)];
  return Array.from({ length: SHADES + 1 }, (_, shade) => {
    const mixed = start.map((it, i) => Math.round(it + ((end[i] - it) * shade) / SHADES));
    return `rgb(${mixed.join(" ")})`;
  });
}

function byKind(scene: Scene): (branch: Branch) => string {
  const ramps = new Map(Object.keys(KIND_TITLES).map((kind) => [kind, ramp(kind, "panel")]));
  // Three shades, so that neighbours can be told apart. A name keeps its shade.
  return (branch) => ramps.get(kindOf(scene, branch))?.[(branch.symbol + 1) % 3] ?? "";
}

function byChange({ data: { comparison } }: Scene): ((branch: Branch) => string) | null {
  if (comparison === null) return null;
  const ramps = { grew: ramp("noise", "grew"), shrank: ramp("noise", "shrank") };
  return ({ total }) => {
    const { before, after, trend } = differenceOf(comparison, total);
    if (trend === "noise") return ramps.grew[0];
    const size = Math.abs(after - before) / Math.max(before, after);
    return ramps[trend][Math.round(SHADES * (0.3 + 0.7 * size))];
  };
}

export function colouring(scene: Scene): (branch: Branch) => string {
  const usual = byChange(scene) ?? byKind(scene);
  const { matches } = scene;
  if (matches === null) return usual;
  const [match, unmatched] = [themeColour("match"), themeColour("unmatched")];
  return (branch) => (matches[branch.symbol] === 1 ? match : unmatched);
}

/** Pairs of a theme colour and its meaning, for those that can occur. */
export function legendOf(scene: Scene): [string, string][] {
  if (scene.matches !== null) return [["match", "Matches"]];
  if (scene.data.comparison !== null) {
    return [
      ["grew", "Grew"],
      ["shrank", "Shrank"],
      ["noise", "Within noise"],
    ];
  }
  const { shape } = scene.profile;
  return scene.catalogue.remember("legend", [shape], () => {
    const kinds = new Set<string>();
    for (let node = 1; node < shape.size; node++) {
      kinds.add(shape.isInlined[node] === 1 ? "inlined" : shape.symbols.kinds[shape.symbol[node]]);
    }
    return Object.entries(KIND_TITLES).filter(([kind]) => kinds.has(kind));
  });
}
