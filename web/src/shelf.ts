/**
 * The user's own warriors. Each has a key of its own, and changes only when it is itself edited, so
 * that no link, lesson, dropped file or other tab can overwrite it.
 */

import type { Machine, Warrior } from "./scene";
import { Signal } from "./signal";
import { PREFIX, recall, store, storedKeys, storeWork } from "./storage";

const FOLDER = "warrior/";

interface Kept {
  machine: Machine;
  file: string;
  source: string;
}

export class Shelf {
  /** A warrior has come or gone, or another tab has changed one. */
  readonly changed = new Signal();
  private readonly kept = new Map<string, Kept>();

  constructor() {
    storedKeys().forEach((key) => this.read(key));
    addEventListener("storage", ({ key }) => {
      if (!key?.startsWith(PREFIX + FOLDER)) return;
      this.read(key.slice(PREFIX.length));
      this.changed.emit();
    });
  }

  list(machine: Machine): Warrior[] {
    const suited = [...this.kept].filter(([, kept]) => kept.machine === machine);
    const warriors = suited.map(([id, { file, source }]) => ({ id, file, source }));
    return warriors.sort((first, second) => first.file.localeCompare(second.file));
  }

  /** The shelf's own version of a warrior, or a copy with no key if it has none. */
  latest({ id, file, source }: Warrior): Warrior {
    const kept = this.kept.get(id ?? "");
    return kept ? { id, file: kept.file, source: kept.source } : { file, source };
  }

  /** Puts a warrior on the shelf under a name that no other has. */
  add(machine: Machine, { file, source }: Warrior): Warrior {
    const taken = new Set(this.list(machine).map((other) => other.file));
    let name = file;
    for (let copy = 2; taken.has(name); copy++) name = file.replace(/(\.\w*)?$/, `-${copy}$1`);
    const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    const warrior = { id, file: name, source };
    this.update(machine, warrior);
    this.changed.emit();
    return warrior;
  }

  update(machine: Machine, { id, file, source }: Warrior): void {
    if (id === undefined) return;
    const kept = { machine, file, source };
    this.kept.set(id, kept);
    storeWork(FOLDER + id, kept);
  }

  remove({ id = "" }: Warrior): void {
    this.kept.delete(id);
    store(FOLDER + id, null);
    this.changed.emit();
  }

  private read(key: string): void {
    if (!key.startsWith(FOLDER)) return;
    const id = key.slice(FOLDER.length);
    const kept = recall(key) as Kept | null;
    if (typeof kept?.file === "string" && typeof kept.source === "string") this.kept.set(id, kept);
    else this.kept.delete(id);
  }
}
