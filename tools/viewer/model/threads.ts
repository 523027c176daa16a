// Threads are chosen by name, or a pool at a time: `worker-*` is all that differ only in numbers.
import type { EventData, Thread } from "../data";
import type { Selection } from "./profile";

function poolOf(name: string): string {
  return name.replace(/\d+/g, "*");
}

export function isChosen(name: string, choice: string): boolean {
  return choice === "" || name === choice || poolOf(name) === choice;
}

/** 1 for each chosen thread, or null for all. */
export function chooseThreads(
  threads: readonly Thread[],
  jvm: string,
  choice: string,
): Uint8Array | null {
  if (jvm === "" && choice === "") return null;
  return Uint8Array.from(threads, (it) =>
    Number((jvm === "" || it.jvm === jvm) && isChosen(it.name, choice)),
  );
}

/** The pools and threads that have some of a value, and how much, the largest first. */
export function threadChoices(
  threads: readonly Thread[],
  { cells, values }: EventData,
  value: number,
  { first, end, threads: chosen }: Omit<Selection, "nodes">,
): [string, number][] {
  const amounts = new Float64Array(threads.length);
  const since = values[value].isLevel ? 0 : first;
  const column = cells.values[value];
  for (let cell = 0; cell < column.length; cell++) {
    const bucket = cells.bucket[cell];
    if (bucket >= since && bucket < end) amounts[cells.thread[cell]] += column[cell];
  }
  const byName = new Map<string, number>();
  const byPool = new Map<string, number>();
  threads.forEach(({ name }, thread) => {
    if (amounts[thread] <= 0 || chosen?.[thread] === 0 || name === "") return;
    byName.set(name, (byName.get(name) ?? 0) + amounts[thread]);
    byPool.set(poolOf(name), (byPool.get(poolOf(name)) ?? 0) + amounts[thread]);
  });
  for (const [name, amount] of byName) {
    if (byPool.get(poolOf(name)) === amount) byPool.delete(poolOf(name));
  }
  return [...new Map([...byName, ...byPool])].sort(([, a], [, b]) => b - a);
}
