/** What the browser keeps between visits. docs/formats.md lists the keys. */

import { notify } from "./dom";

/** The number is the format's version. A later format gets other keys, and leaves these alone. */
export const PREFIX = "ferromars/1/";

type Area = "localStorage" | "sessionStorage";

/** Gives nothing if the key is missing or damaged, or the browser forbids storage. */
export function recall(key: string, area: Area = "localStorage"): unknown {
  try {
    return JSON.parse(window[area].getItem(PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

/** Keeps a value, or with `null` forgets it, and gives whether that worked. */
export function store(key: string, value: unknown, area: Area = "localStorage"): boolean {
  try {
    if (value === null) window[area].removeItem(PREFIX + key);
    else window[area].setItem(PREFIX + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

let hasAskedToPersist = false;

export function storeWork(key: string, value: unknown): void {
  // Without this, a browser may erase the storage of a site that has not been visited for a week.
  if (!hasAskedToPersist) void navigator.storage?.persist?.().catch(() => false);
  hasAskedToPersist = true;
  if (store(key, value)) return;
  notify("This browser's storage is full or switched off. Download your work before you leave.");
}

export function storedKeys(): string[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}
