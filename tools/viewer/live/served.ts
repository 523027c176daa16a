// What `dunlin serve` puts in a page beside its data. tools/dunlin/serve/viewer.c writes it.
import { type PageData, decode, inflate } from "../data";

export interface ServedJvm {
  /** As `jvm=` takes it. */
  id: string;
  /** `shop (pid 41, run 09f3a1c2)` */
  name: string;
  service: string;
}

export interface Served {
  /** Changes whenever the recording does. */
  version: string;
  /** What `last` is when the address names no time. */
  usualLast: string;
  /** The latest to write first. */
  jvms: ServedJvm[];
  /** Why the page has no data. */
  lack: { heading: string; advice: string } | null;
}

export interface Answer {
  readonly served: Served;
  readonly data: PageData | null;
}

const IDS = ["dunlin-served", "dunlin-data"];

async function answerOf([served, data]: (string | undefined)[]): Promise<Answer> {
  if (served === undefined) throw new Error("the answer is not a page of Dunlin's");
  return {
    served: JSON.parse(new TextDecoder().decode(await inflate(served))) as Served,
    data: data === undefined ? null : decode(await inflate(data)),
  };
}

/** What came with this page. Takes its text out of the document. */
export function carriedAnswer(): Promise<Answer> {
  const elements = IDS.map((id) => document.getElementById(id));
  for (const element of elements) element?.remove();
  return answerOf(elements.map((element) => element?.textContent));
}

function payloadOf(page: string, id: string): string | undefined {
  const opening = ` id="${id}">`;
  const start = page.lastIndexOf(opening);
  return start < 0 ? undefined : page.slice(start + opening.length, page.indexOf("<", start));
}

/** The server has answered, and says what is wrong. */
export class Refusal extends Error {}

/** Null when the recording is still at `version`. */
export async function fetchAnswer(
  search: string,
  version: string | null,
  signal: AbortSignal,
): Promise<Answer | null> {
  // A relative address would keep a user and password, which fetch refuses.
  const response = await fetch(location.origin + location.pathname + search, {
    headers: version === null ? {} : { "If-None-Match": version },
    signal,
  });
  const body = await response.text();
  if (response.status === 304) return null;
  const type = response.headers.get("Content-Type") ?? "";
  if (type.startsWith("text/plain")) throw new Refusal(body.trim());
  return answerOf(IDS.map((id) => payloadOf(body, id)));
}
