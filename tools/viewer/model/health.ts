// What the recording cost and lost, over all its runs.
import type { Info } from "../data";

export interface Health {
  readonly costNs: number;
  readonly programNs: number;
  /** Pairs of a cause and its count, without the zeros. */
  readonly lost: readonly (readonly [string, number])[];
  /** Damaged files, and what the agent had to say. */
  readonly warnings: readonly string[];
}

export function healthOf({ jvms, damage }: Info): Health {
  const lost = new Map<string, number>();
  for (const [cause, count] of jvms.flatMap((run) => Object.entries(run.lost))) {
    if (count > 0) lost.set(cause, (lost.get(cause) ?? 0) + count);
  }
  if (damage.length > 0) lost.set("damaged_parts", damage.length);
  const notes = jvms.flatMap((run) => Object.values(run.notes)).filter((note) => note !== "");
  return {
    costNs: jvms.reduce((sum, { cost }) => sum + cost.total_ns, 0),
    programNs: jvms.reduce((sum, { cost }) => sum + cost.program_cpu_ns, 0),
    lost: [...lost],
    warnings: [...new Set([...damage.map(({ message }) => message), ...notes])],
  };
}
