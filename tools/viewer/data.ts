// The page's data, and how to decode it. tools/dunlin/page writes it.
//
// It is one gzip stream in base64. Inflated, it is a line of JSON and then columns of integers.
// In the JSON, {"$column": TYPE, "at": OFFSET, "count": N} stands for a column. Each of its numbers
// is a zigzag varint, and with "rises": true it is the difference from the number before.
//
// Times of day are milliseconds since the Unix epoch, and durations are nanoseconds. Every string
// may hold anything, and must be shown as text.

export interface PageData {
  /** Such as a service's name. */
  title: string;
  /** The recording's or the file's path, as it was typed. */
  source: string;
  /** Those that narrowed the page, as flags: `--thread http-*`. Empty when there were none. */
  selectors: string;
  /** What to show first. The event may also be `span`, `gc` or `stalls`. */
  first: { event: string; level: Level };
  /** Sentences for the reader: what was coarsened or folded, and what the numbers leave out. */
  notes: string[];
  frames: Frame[];
  threads: Thread[];
  /** Those with stacks that were recorded, which may be empty of cells. */
  events: EventData[];
  /** This and the next four are null for a collapsed file and for a comparison. */
  time: Time | null;
  timeline: Timeline | null;
  info: Info | null;
  /** Also null when no spans were recorded. */
  requests: Requests | null;
  /** Also null when neither `live` nor `nativemem` was recorded. */
  leaks: LeakRun[] | null;
  comparison: Comparison | null;
}

export type Level = "method" | "class" | "package";

/** `class` is what was allocated or locked. `label` is a title, a span's name or a group. */
export type FrameKind = "java" | "inlined" | "native" | "jvm" | "class" | "label" | "mark";

/**
 * A method may have two frames with one name: a node has the `inlined` one if the method was mostly
 * inlined there. Tables should merge by name. Siblings in a tree differ in more than that.
 */
export interface Frame {
  name: string;
  /** Its names at the other levels, as `report --level` has them: a library for native code. */
  className: string;
  packageName: string;
  kind: FrameKind;
  /** A stub, or a part of reflection or of a method handle. A leak's stack leaves those out. */
  isRelay: boolean;
}

/** The mark under which tiny callees are put together. */
export const FOLDED = "[folded]";

/** All of one name in one JVM, or a group of them: `pool-*-thread-*`, `[other threads]`. */
export interface Thread {
  name: string;
  /** `shop (pid 41, run 09f3a1c2)`, or empty. */
  jvm: string;
}

/** Bucket `i` starts at `startMs + i * widthMs`. The first and the last may be partly covered. */
export interface Time {
  fromMs: number;
  toMs: number;
  /** Where the page was written, at the range's start: `CET`, and minutes east of UTC. */
  zone: string;
  zoneMinutes: number;
  startMs: number;
  widthMs: number;
  count: number;
  /**
   * A power of two, above 1 on large pages. A cell's bucket is a multiple of it, and the cell covers
   * that many buckets, so widen a chosen time to multiples of it.
   */
  step: number;
}

export interface ValueType {
  /** As `--value` takes it. */
  name: string;
  heading: string;
  unit: "count" | "bytes" | "ns";
  /** For one of a count, such as `sample`. Otherwise empty. */
  noun: string;
  /** Its cells are changes: the state at a time is the sum of all cells before it, from bucket 0. */
  isLevel: boolean;
}

/** Node 0 is the root, whose parent and frame are 0 and mean nothing. Parents come first. */
export interface Tree {
  parent: Uint32Array;
  frame: Uint32Array;
}

/** Self amounts, ordered by node. The root has none. */
export interface Cells {
  node: Uint32Array;
  thread: Uint32Array;
  bucket: Uint32Array;
  /** A column for each of the event's values. */
  values: Float64Array[];
}

export interface EventData {
  /** As `--event` takes it: cpu, alloc, time, live, nativemem, counters, wall, lock. */
  name: string;
  title: string;
  /** For `time`, `ns` is self time without `gc-ns`. A total has both. */
  values: ValueType[];
  /** The value to show first. */
  firstValue: number;
  tree: Tree;
  cells: Cells;
  /** For `time`: how long the calls of each method took. */
  histograms: Histograms | null;
}

/** Of all threads. Entry `i` says that `count[i]` calls of `frame[i]` took `binNs(bin[i])` each. */
export interface Histograms {
  /** As `Time.step`, but for these buckets. */
  step: number;
  frame: Uint32Array;
  bucket: Uint32Array;
  bin: Uint32Array;
  count: Float64Array;
}

/** The middle of a histogram's bin, which is within 1.6% of all that it holds. */
export function binNs(bin: number): number {
  return bin < 64 ? bin : ((bin % 32) + 32.5) * 2 ** ((bin >> 5) - 1);
}

/** One number for each bucket, whatever the step. A series that was not recorded is absent. */
export type Timeline = Partial<Record<SeriesName, Float64Array>>;

/** The requests' lengths are 0 where none ended. Stalls and requests are counted once a second. */
export type SeriesName =
  | "cpuNs"
  | "allocatedBytes"
  | "pauseNs"
  | "pauses"
  | "longestPauseNs"
  | "safepointNs"
  | "runQueueNs"
  | "throttledNs"
  | "requests"
  | "requestP50Ns"
  | "requestP99Ns"
  | "requestMaxNs";

export interface Requests {
  /** Has a node below the root for each name, the values `count` and `ns`, and histograms. */
  spans: EventData;
  /** The causes of all slow requests of each name, over the whole range. */
  slow: SlowName[];
  /** The slowest of each part of the range, slowest first. */
  slowest: SlowRequest[];
  /** Their samples. Here a cell's `thread` is a place in `slowest`, and its bucket is 0. */
  stacks: EventData[];
}

// From here to the comparison, the shapes are those of the command's --json.

export interface Split {
  cpu_ns: number;
  lock_ns: number;
  gc_ns: number;
  other_ns: number;
}

export interface Cause {
  kind: "cpu" | "lock" | "gc" | "sleep" | "io" | "core" | "held" | "unknown";
  /** `waited for a Ledger in Orders.book` */
  text: string;
  ns: number;
  method: string | null;
  lock: string | null;
  /** Innermost first. */
  frames: string[];
}

export interface SlowName {
  name: string;
  threshold_ns: number;
  requests: number;
  unsampled: number;
  ns: number;
  split: Split;
  causes: (Cause & { requests: number; main_requests: number; main_mean_ns: number | null })[];
}

export interface SlowRequest {
  name: string;
  parent: string | null;
  /** A run's id. */
  jvm: string;
  id: number;
  start_ms: number;
  ns: number;
  thread: string;
  tid: number;
  trace: string | null;
  span_id: string | null;
  labels: Record<string, string>;
  running: boolean;
  samples: number;
  split: Split;
  causes: Cause[];
}

export interface LeakSite {
  kind: "heap" | "native";
  part: string;
  live_bytes: number;
  count: number;
  growth_bytes: number;
  error_bytes: number;
  bytes_per_second: number;
  since: string;
  generations: number | null;
  /** Live bytes at even steps of the run. */
  history: number[];
  /** Above 1, `stack` is only the end that these stacks share. */
  stacks: number;
  method: string | null;
  /** Innermost first. */
  stack: string[];
}

export interface MemoryPart {
  start_bytes: number;
  end_bytes: number;
  growth_bytes: number;
  growing: boolean;
  history: number[];
}

export interface LeakRun {
  run: string;
  name: string;
  from: string;
  to: string;
  verdict: string;
  summary: string;
  notes: string[];
  sites: LeakSite[];
  unconfirmed_sites: LeakSite[];
  process: MemoryPart | null;
  parts: Record<string, MemoryPart | null>;
  jvm_parts: Record<string, MemoryPart | null>;
  limit_bytes: number | null;
}

export interface RunInfo {
  id: string;
  service: string | null;
  pid: number | null;
  host: string | null;
  jvm_version: string | null;
  from_ms: number;
  to_ms: number;
  ended_cleanly: boolean;
  cost: { total_ns: number; program_cpu_ns: number; percent: number | null };
  memory: { bytes?: number; peak_bytes?: number; limit_bytes: number | null };
  /** Counts by cause, most of them 0. */
  lost: Record<string, number>;
  /** By source, most of them empty. */
  notes: Record<string, string>;
  timeline: { time_ms: number; text: string }[];
}

export interface Info {
  /** What `dunlin info` prints. */
  text: string;
  jvms: RunInfo[];
  damage: { message: string }[];
}

export interface ComparedSide {
  name: string;
  /** Multiply this side's amounts by it to compare them. */
  scale: number;
  /** Multiply a sum of this side's squares by it for the variance of the amount, before scaling. */
  squareUnit: number;
  /** The part of each amount that may be due to where its range was cut. */
  slack: number;
}

/**
 * The page then has one event with four values: the amounts `before` and `after`, not yet scaled,
 * and `before-squares` and `after-squares`, which are only for noiseOf.
 */
export interface Comparison {
  before: ComparedSide;
  after: ComparedSide;
  /** What scaled amounts are: `per second`, `per request`, or empty. */
  per: string;
  /** A difference of fewer standard deviations than this is noise. */
  deviations: number;
}

/** How far the scaled amounts of any sum of nodes may differ by chance. */
export function noiseOf(sides: Comparison, beforeSquares: number, afterSquares: number): number {
  const variance = (side: ComparedSide, squares: number) =>
    squares * side.squareUnit * side.scale ** 2;
  const sum = variance(sides.before, beforeSquares) + variance(sides.after, afterSquares);
  return sides.deviations * Math.sqrt(sum);
}

interface ColumnPlace {
  $column: "u32" | "f64";
  at: number;
  count: number;
  rises: boolean;
}

/** The frames as they are stored: places in `names` and `kinds`. */
interface FrameColumns {
  names: string[];
  kinds: FrameKind[];
  name: Uint32Array;
  className: Uint32Array;
  packageName: Uint32Array;
  kind: Uint32Array;
  isRelay: Uint32Array;
}

/** A span's label may have the same key, but its value is no number. */
function isColumnPlace(value: object): value is ColumnPlace {
  return "$column" in value && "at" in value && typeof value.at === "number";
}

function readColumn(bytes: Uint8Array, place: ColumnPlace): Uint32Array | Float64Array {
  const column = new (place.$column === "u32" ? Uint32Array : Float64Array)(place.count);
  let at = place.at;
  let last = 0;
  for (let i = 0; i < column.length; i++) {
    // The sign comes off first, so that a number of 53 bits stays exact.
    let byte = bytes[at++] ?? 0;
    const isNegative = (byte & 1) === 1;
    let size = (byte & 0x7f) >> 1;
    for (let weight = 64; byte >= 0x80; weight *= 128) {
      byte = bytes[at++] ?? 0;
      size += (byte & 0x7f) * weight;
    }
    last = (place.rises ? last : 0) + (isNegative ? -size - 1 : size);
    column[i] = last;
  }
  if (at > bytes.length) throw new Error("the page's data is cut short");
  return column;
}

function fillInColumns(parent: object, bytes: Uint8Array): void {
  const members = parent as Record<string, unknown>;
  for (const [key, value] of Object.entries(members)) {
    if (typeof value !== "object" || value === null) continue;
    if (isColumnPlace(value)) members[key] = readColumn(bytes, value);
    else if (key !== "names") fillInColumns(value, bytes);
  }
}

function framesOf(columns: FrameColumns): Frame[] {
  const nameAt = (places: Uint32Array, i: number) => columns.names[places[i] ?? 0] ?? "";
  return Array.from(columns.kind, (kind, i) => ({
    name: nameAt(columns.name, i),
    className: nameAt(columns.className, i),
    packageName: nameAt(columns.packageName, i),
    kind: columns.kinds[kind] ?? "mark",
    isRelay: columns.isRelay[i] === 1,
  }));
}

/** Takes the inflated bytes. */
export function decode(bytes: Uint8Array): PageData {
  const end = bytes.indexOf(0x0a);
  const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))) as Omit<
    PageData,
    "frames"
  > & { frames: FrameColumns };
  fillInColumns(head, bytes.subarray(end + 1));
  return { ...head, frames: framesOf(head.frames) };
}

export async function inflate(base64: string): Promise<Uint8Array> {
  const binary = atob(base64);
  const packed = new Uint8Array(binary.length);
  for (let i = 0; i < packed.length; i++) packed[i] = binary.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Reads this page's data, and takes its text out of the document. */
export async function load(): Promise<PageData> {
  const element = document.getElementById("dunlin-data");
  if (element === null) throw new Error("the page has no data");
  element.remove();
  return decode(await inflate(element.textContent));
}
