// The numbers that stand for symbols, requests and leaks in the URL. An exported page uses their
// places. Newer data has them in other places, so a live page uses a hash of what they are.

export interface Keys {
  of(place: number): number;
  /** -1, or past the end, when there is none. */
  placeOf(key: number): number;
}

export const PLACES: Keys = { of: (place) => place, placeOf: (key) => key };

/** 32-bit FNV-1a. */
function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return hash >>> 0;
}

export function lastingKeys(identities: readonly string[]): Keys {
  const places = new Map<number, number>();
  const keys = identities.map((identity, place) => {
    let key = hashOf(identity);
    while (places.has(key)) key++;
    places.set(key, place);
    return key;
  });
  return { of: (place) => keys[place], placeOf: (key) => places.get(key) ?? -1 };
}
