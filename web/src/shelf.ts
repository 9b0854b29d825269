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
  /** Whether this version has been downloaded, or came from a file. */
  isOnDisk?: boolean;
  /** The name that its file had, if it came from one. */
  origin?: string;
}

/** In the order in which the command line finds files. */
function byPath(first: Warrior, second: Warrior): number {
  const [a, b] = [first, second].map(({ file }) => file.replaceAll("/", "\0")) as [string, string];
  return a < b ? -1 : Number(a > b);
}

export class Shelf {
  /** A warrior has come, gone, been renamed or been downloaded, or another tab has changed one. */
  readonly changed = new Signal();
  private readonly kept = new Map<string, Kept>();

  constructor() {
    storedKeys().forEach((key) => this.read(key));
    let timer: number | undefined;
    addEventListener("storage", ({ key }) => {
      if (!key?.startsWith(PREFIX + FOLDER)) return;
      this.read(key.slice(PREFIX.length));
      // A whole folder may be coming.
      clearTimeout(timer);
      timer = setTimeout(() => this.changed.emit());
    });
  }

  list(machine: Machine): Warrior[] {
    const suited = [...this.kept].filter(([, kept]) => kept.machine === machine);
    return suited.map(([id, { file, source }]) => ({ id, file, source })).sort(byPath);
  }

  /** The shelf's own version of a warrior, or a copy with no key if it has none. */
  latest({ id, file, source }: Warrior): Warrior {
    const kept = this.kept.get(id ?? "");
    return kept ? { id, file: kept.file, source: kept.source } : { file, source };
  }

  /** Whether it is the user's, and would be lost with the browser's storage. */
  isOnlyHere({ id = "" }: Warrior): boolean {
    const kept = this.kept.get(id);
    return kept !== undefined && !kept.isOnDisk;
  }

  /** The name of the file that it came from, or else its own. */
  originOf({ id = "", file }: Warrior): string {
    return this.kept.get(id)?.origin ?? file;
  }

  /** Puts a warrior on the shelf under a name that no other has. */
  add(machine: Machine, { file, source }: Warrior): Warrior {
    const warrior = this.keepNew({ machine, file, source });
    this.changed.emit();
    return warrior;
  }

  /** The same for some files, but one that is there already is not added again. */
  addFiles(machine: Machine, files: Warrior[]): Warrior[] {
    const present = this.list(machine);
    const added = files.map(({ file, source }) => {
      const isSame = (it: Warrior): boolean => it.source === source && this.originOf(it) === file;
      return (
        present.find(isSame) ??
        this.keepNew({ machine, file, source, origin: file, isOnDisk: true })
      );
    });
    this.changed.emit();
    return added;
  }

  update({ id, source }: Warrior): void {
    this.change(id, { source, isOnDisk: false });
  }

  rename({ id = "" }: Warrior, file: string): void {
    const kept = this.kept.get(id);
    if (!kept || kept.file === file) return;
    this.change(id, { file: this.freeName(kept.machine, file), origin: undefined });
    this.changed.emit();
  }

  noteDownloaded({ id }: Warrior): void {
    this.change(id, { isOnDisk: true });
    this.changed.emit();
  }

  remove(warriors: Warrior[]): void {
    for (const { id = "" } of warriors) {
      this.kept.delete(id);
      store(FOLDER + id, null);
    }
    this.changed.emit();
  }

  private freeName(machine: Machine, wanted: string): string {
    const suited = [...this.kept.values()].filter((kept) => kept.machine === machine);
    const taken = new Set(suited.map(({ file }) => file));
    let name = wanted;
    for (let copy = 2; taken.has(name); copy++) name = wanted.replace(/(\.\w*)?$/, `-${copy}$1`);
    return name;
  }

  private keepNew(kept: Kept): Warrior {
    const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    const file = this.freeName(kept.machine, kept.file);
    this.kept.set(id, kept);
    this.change(id, { file });
    return { id, file, source: kept.source };
  }

  private change(id: string | undefined, changes: Partial<Kept>): void {
    const kept = this.kept.get(id ?? "");
    if (kept) storeWork(FOLDER + id, Object.assign(kept, changes));
  }

  private read(key: string): void {
    if (!key.startsWith(FOLDER)) return;
    const id = key.slice(FOLDER.length);
    const kept = recall(key) as Kept | null;
    if (typeof kept?.file === "string" && typeof kept.source === "string") this.kept.set(id, kept);
    else this.kept.delete(id);
  }
}
