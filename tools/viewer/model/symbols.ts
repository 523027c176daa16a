// The names that frames go by at one level. Frames with the same name are one symbol, so a method
// is one box and one row, whether it was inlined or not.
import type { Frame, FrameKind, Level } from "../data";

export const LEVELS: readonly Level[] = ["method", "class", "package"];
const NAME_AT = { method: "name", class: "className", package: "packageName" } as const;

export interface Symbols {
  readonly level: Level;
  readonly names: readonly string[];
  /** Never "inlined", which is said of a node and not of a name. */
  readonly kinds: readonly FrameKind[];
  readonly isRelay: readonly boolean[];
  readonly ofFrame: Int32Array;
}

export function symbolsAt(frames: readonly Frame[], level: Level): Symbols {
  const names: string[] = [];
  const kinds: FrameKind[] = [];
  const isRelay: boolean[] = [];
  const known = new Map<FrameKind, Map<string, number>>();
  const ofFrame = new Int32Array(frames.length);
  frames.forEach((frame, index) => {
    const name = frame[NAME_AT[level]];
    const kind = frame.kind === "inlined" ? "java" : frame.kind;
    let ofKind = known.get(kind);
    if (ofKind === undefined) known.set(kind, (ofKind = new Map<string, number>()));
    let symbol = ofKind.get(name);
    if (symbol === undefined) {
      symbol = names.push(name) - 1;
      kinds.push(kind);
      isRelay.push(frame.isRelay);
      ofKind.set(name, symbol);
    }
    ofFrame[index] = symbol;
  });
  return { level, names, kinds, isRelay, ofFrame };
}
