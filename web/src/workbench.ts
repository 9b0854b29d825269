/**
 * The one state of the page: the user's own battle on each machine, and what is on show.
 *
 * A link, a lesson and a round from some results are *visits*. Each is a battle of its own, so that
 * showing one changes nothing of the user's.
 */

import { builtIns, settingsInForce, showpieces } from "../generated/ferromars_web";
import { builtIn, type Machine, newScene, type Scene, toJson, type Warrior } from "./scene";
import type { Shelf } from "./shelf";
import { Signal } from "./signal";
import { recall, store } from "./storage";

/** A `scene` is a whole other battle. An `edit` is typing, of which more is likely to follow. */
export type Change = "scene" | "setup" | "edit";

const VISITS = ["link", "lesson", "result"] as const;
export type Visit = (typeof VISITS)[number];

const AT_THE_START: Partial<Scene> = { cycle: 1, moment: undefined };

export class Workbench {
  readonly changed = new Signal<Change>();
  readonly seatChosen = new Signal();
  /** The seat whose source is in the editor. */
  seat = 0;
  /** The seat that the user last chose or edited. The debugger may show another's source. */
  private chosenSeat = 0;
  private machine: Machine = recall("machine") === "rvm" ? "rvm" : "mars";
  private readonly homes: Partial<Record<Machine, Scene>> = {};
  private away: { name: Visit; scene: Scene } | null = null;

  constructor(readonly shelf: Shelf) {
    shelf.changed.listen(() => this.catchUp() && this.changed.emit("setup"));
  }

  /** The battle that is on show. */
  get scene(): Scene {
    return this.away?.scene ?? (this.homes[this.machine] ??= this.storedHome());
  }

  get visit(): Visit | null {
    return this.away?.name ?? null;
  }

  /** The warrior in the editor. */
  get warrior(): Warrior {
    return this.scene.warriors[this.seat] ?? { file: "", source: "" };
  }

  /** The warrior that is scored, explained, tuned and entered. */
  get subject(): Warrior {
    return this.scene.warriors[this.chosenSeat] ?? this.warrior;
  }

  get json(): string {
    return toJson(this.scene);
  }

  /** Shows the user's own battle on a machine. */
  goHome(machine: Machine): void {
    this.machine = machine;
    this.away = null;
    store("machine", machine);
    store("visit", null, "sessionStorage");
    this.arrive();
  }

  goVisiting(name: Visit, scene: Scene): void {
    this.away = { name, scene };
    this.save();
    this.arrive();
  }

  /** Shows the visit that this tab was on before it was reloaded, and gives whether there was one. */
  resumeVisit(): boolean {
    const left = recall("visit", "sessionStorage") as { name?: string; scene?: unknown } | null;
    const scene = this.restored(left?.scene);
    if (scene) this.goVisiting(VISITS.find((name) => name === left?.name) ?? "link", scene);
    return scene !== null;
  }

  /** Changes the seats, the round or the rules, and starts again. */
  arrange(changes: Partial<Scene>): void {
    this.note({ ...AT_THE_START, ...changes });
    const last = this.scene.warriors.length - 1;
    this.seat = Math.min(this.seat, last);
    this.chosenSeat = Math.min(this.chosenSeat, last);
    this.changed.emit("setup");
  }

  /** Keeps a change that does not alter the round, such as one to its breakpoints. */
  note(changes: Partial<Scene>): void {
    Object.assign(this.scene, changes);
    this.save();
  }

  /**
   * Changes the rules, and replaces built-in warriors that do not suit the new ones.
   * @throws If the page cannot play under them.
   */
  changeRules(changes: Partial<Scene>): void {
    const next = toJson({ ...this.scene, ...changes });
    settingsInForce(next);
    const [before, after] = [this.json, next].map((it) => builtIns(it).map(({ source }) => source));
    const standIns = showpieces(next);
    const warriors = (changes.warriors ?? this.scene.warriors).map((warrior, seat) => {
      const isOutOfPlace = before?.includes(warrior.source) && !after?.includes(warrior.source);
      return isOutOfPlace ? builtIn(standIns[seat % 2] ?? "") : warrior;
    });
    this.arrange({ ...changes, warriors });
  }

  /** Turns to a seat at the user's wish. */
  chooseSeat(seat: number): void {
    this.turnTo(seat, seat);
  }

  /** Turns to a seat's source only to show it. */
  showSeat(seat: number): void {
    this.turnTo(seat, this.chosenSeat);
  }

  /** Puts a warrior in the seat that is being edited. */
  place(warrior: Warrior): void {
    this.chosenSeat = this.seat;
    this.arrange({ warriors: this.scene.warriors.with(this.seat, { ...warrior }) });
  }

  /** The first edit of a warrior that is not the user's own puts a copy on the shelf. */
  edit(source: string): void {
    const { warrior, scene } = this;
    warrior.source = source;
    for (const other of scene.warriors)
      if (other.id && other.id === warrior.id) other.source = source;
    if (warrior.id === undefined) Object.assign(warrior, this.shelf.add(scene.machine, warrior));
    else this.shelf.update(warrior);
    this.chosenSeat = this.seat;
    this.note(AT_THE_START);
    this.changed.emit("edit");
  }

  private turnTo(seat: number, chosen: number): void {
    const isSame = seat === this.seat && chosen === this.chosenSeat;
    if (isSame || seat >= this.scene.warriors.length) return;
    [this.seat, this.chosenSeat] = [seat, chosen];
    this.seatChosen.emit();
  }

  private arrive(): void {
    this.seat = this.chosenSeat = 0;
    this.catchUp();
    this.changed.emit("scene");
  }

  /**
   * Takes in what has happened on the shelf to the warriors that are seated, and gives whether a source
   * has changed. It saves nothing, since a tab that is idle must not overwrite the one in use.
   */
  private catchUp(): boolean {
    let hasChanged = false;
    for (const warrior of this.scene.warriors) {
      const { id, file, source } = this.shelf.latest(warrior);
      hasChanged ||= source !== warrior.source;
      Object.assign(warrior, { id, file, source });
    }
    return hasChanged;
  }

  /** Each tab comes back to its own battle, and a new one opens on the last that any has changed. */
  private save(): void {
    if (this.away) return void store("visit", this.away, "sessionStorage");
    store(`scene/${this.machine}`, this.scene);
    store(`scene/${this.machine}`, this.scene, "sessionStorage");
  }

  private storedHome(): Scene {
    const key = `scene/${this.machine}`;
    const stored = this.restored(recall(key, "sessionStorage")) ?? this.restored(recall(key));
    return stored ?? newScene(this.machine);
  }

  /** A scene that was stored, unless it is missing or damaged. */
  private restored(stored: unknown): Scene | null {
    try {
      settingsInForce(toJson(stored as Scene));
      return stored as Scene;
    } catch {
      return null;
    }
  }
}
