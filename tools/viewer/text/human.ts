// Numbers as the command prints them.

export type Format = (amount: number) => string;

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

function scaled(value: number, step: number, units: readonly string[]): string {
  let amount = value;
  let unit = 0;
  for (; amount >= 999.5 && unit < units.length - 1; unit++) amount /= step;
  const decimals = unit === 0 || amount >= 99.95 ? 0 : amount < 9.995 ? 2 : 1;
  return `${amount.toFixed(decimals)} ${units[unit] ?? ""}`;
}

export function count(amount: number): string {
  return grouped.format(amount);
}

export function counted(amount: number, noun: string): string {
  const plural = noun.endsWith("s") ? "es" : "s";
  return `${count(amount)} ${noun}${amount === 1 ? "" : plural}`;
}

export function bytes(amount: number): string {
  if (amount < 0) return `−${bytes(-amount)}`;
  return scaled(amount, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]);
}

export function duration(ns: number): string {
  if (ns < 0) return `−${duration(-ns)}`;
  if (ns === 0) return "0 s";
  const seconds = Math.floor(ns / 1e9);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  const two = (part: number): string => String(part).padStart(2, "0");
  if (minutes < 2) return scaled(ns, 1000, ["ns", "µs", "ms", "s"]);
  if (hours === 0) return `${String(minutes)}m ${two(seconds % 60)}s`;
  if (hours < 48) return `${String(hours)}h ${two(minutes % 60)}m`;
  return `${String(Math.floor(hours / 24))}d ${two(hours % 24)}h`;
}

export function share(part: number, whole: number): string {
  const percent = whole === 0 ? 0 : (100 * part) / whole;
  return percent > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

export function signed(amount: number, format: Format): string {
  return `${amount > 0 ? "+" : amount < 0 ? "−" : ""}${format(Math.abs(amount))}`;
}

/** How `after` differs from `before`. */
export function change(before: number, after: number): string {
  if (before === 0) return after === 0 ? "0.0%" : "new";
  return after === 0 ? "gone" : signed(after - before, (amount) => share(amount, before));
}
