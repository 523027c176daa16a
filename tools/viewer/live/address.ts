// The URL's query says what to load, and whether to follow. The fragment is the viewer's.

/** An empty value takes its parameter out. */
export type Edit = Partial<
  Record<"from" | "to" | "last" | "jvm" | "service" | "follow", string>
>;

export const NO_RANGE: Edit = { from: "", to: "", last: "", follow: "" };
export const FROM_THE_START = "+0s";

export function asked(name: keyof Edit): string[] {
  return new URLSearchParams(location.search).getAll(name).filter((value) => value !== "");
}

export function lastAsked(name: keyof Edit): string {
  return asked(name).at(-1) ?? "";
}

export function edited(edit: Edit): string {
  const query = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(edit)) {
    if (value === "") query.delete(name);
    else query.set(name, value);
  }
  const search = query.toString().replaceAll("%3A", ":");
  return search === "" ? "" : `?${search}`;
}

/** A range that has an end stands still, unless told otherwise. */
export function isFollowing(): boolean {
  const said = lastAsked("follow");
  return said === "" ? lastAsked("to") === "" : !/^(off|false|no|0)$/i.test(said);
}
