/** The battle that is being worked on: who is in it, under what rules, and where that is kept. */

import { builtIns, settingsInForce, showpieces } from "../generated/ferromars_web";
import { builtIn, type Machine, newScene, type Scene, toJson, type Warrior } from "./scene";
import type { Shelf } from "./shelf";
import { Signal } from "./signal";
import { recall, store } from "./storage";

/** A `scene` is a whole other battle. An `edit` is typing, of which more is likely to follow. */
export type Change = "scene" | "setup" | "edit";

export class Workbench {
  readonly changed = new Signal<Change>();
  readonly seatChosen = new Signal();
  scene: Scene;
  /** The seat whose source is in the editor. */
  seat = 0;
  /** The link's fragment or the lesson that is on show, in place of the user's own battle. */
  visit: string | null = null;

  constructor(readonly shelf: Shelf) {
    this.scene = this.ownScene(recall("machine") === "rvm" ? "rvm" : "mars");
    shelf.changed.listen(() => this.catchUp());
  }

  get warrior(): Warrior {
    return this.scene.warriors[this.seat] ?? { file: "", source: "" };
  }

  get json(): string {
    return toJson(this.scene);
  }

  /** Shows the user's own battle on a machine. */
  goHome(machine: Machine): void {
    if (this.visit !== null) history.replaceState(null, "", location.pathname + location.search);
    store("machine", machine);
    this.show(this.ownScene(machine), null);
  }

  /** Shows another's battle. After a reload it is as this tab left it. */
  goVisiting(name: string, scene: Scene): void {
    const left = recall("visit", "sessionStorage") as { name?: string; scene?: unknown } | null;
    this.show((left?.name === name && this.restored(left.scene)) || scene, name);
  }

  show(scene: Scene, visit: string | null): void {
    this.scene = scene;
    this.visit = visit;
    this.seat = 0;
    this.changed.emit("scene");
  }

  /** Changes the seats, the round or the rules, and starts again. */
  arrange(changes: Partial<Scene>): void {
    this.scene = { ...this.scene, cycle: 1, ...changes };
    this.seat = Math.min(this.seat, this.scene.warriors.length - 1);
    this.save();
    this.changed.emit("setup");
  }

  /**
   * Changes the rules, and replaces built-in warriors that do not suit the new ones.
   * @throws If the page cannot play under them.
   */
  changeRules(changes: Partial<Scene>): void {
    const next = toJson({ ...this.scene, ...changes });
    settingsInForce(next);
    const [before, after] = [this.json, next].map((it) => builtIns(it).map(({ source }) => source));
    const standIns = showpieces(next).map(builtIn);
    const warriors = (changes.warriors ?? this.scene.warriors).map((warrior, seat) => {
      const isOutOfPlace = before?.includes(warrior.source) && !after?.includes(warrior.source);
      return (isOutOfPlace && standIns[seat % 2]) || warrior;
    });
    this.arrange({ ...changes, warriors });
  }

  chooseSeat(seat: number): void {
    if (seat === this.seat || seat >= this.scene.warriors.length) return;
    this.seat = seat;
    this.seatChosen.emit();
  }

  /** Puts a warrior in the seat that is being edited. */
  place(warrior: Warrior): void {
    this.arrange({ warriors: this.scene.warriors.with(this.seat, { ...warrior }) });
  }

  /** The first edit of a warrior that is not the user's own puts a copy on the shelf. */
  edit(source: string): void {
    const { warrior, scene } = this;
    warrior.source = source;
    if (warrior.id === undefined) Object.assign(warrior, this.shelf.add(scene.machine, warrior));
    else this.shelf.update(scene.machine, warrior);
    for (const other of scene.warriors) if (other.id === warrior.id) other.source = source;
    scene.cycle = 1;
    this.save();
    this.changed.emit("edit");
  }

  /** Takes in what has happened on the shelf to the warriors that are seated. */
  private catchUp(): void {
    const seated = this.scene.warriors;
    const warriors = seated.map((warrior) => {
      const latest = this.shelf.latest(warrior);
      return latest.id === warrior.id && latest.source === warrior.source ? warrior : latest;
    });
    if (warriors.some((warrior, seat) => warrior !== seated[seat])) this.arrange({ warriors });
  }

  private save(): void {
    const { visit, scene } = this;
    if (visit === null) store(`scene/${scene.machine}`, scene);
    else store("visit", { name: visit, scene }, "sessionStorage");
  }

  private ownScene(machine: Machine): Scene {
    return this.restored(recall(`scene/${machine}`)) ?? newScene(machine);
  }

  /** A scene that was stored, unless it is missing or damaged. */
  private restored(stored: unknown): Scene | null {
    try {
      const scene = stored as Scene;
      settingsInForce(toJson(scene));
      return { ...scene, warriors: scene.warriors.map((warrior) => this.shelf.latest(warrior)) };
    } catch {
      return null;
    }
  }
}
