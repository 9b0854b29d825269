/** Whom a warrior is scored against. */

import { builtIns } from "../../generated/ferromars_web";
import { byId, element, setText } from "../dom";
import { builtIn, type Warrior } from "../scene";
import { Signal } from "../signal";
import { recall, store } from "../storage";
import type { Workbench } from "../workbench";

export class Opponents {
  readonly changed = new Signal();
  private readonly builtInBox = byId<HTMLInputElement>("against-built-in");
  private readonly ownBox = byId<HTMLInputElement>("against-mine");
  private readonly allBox = byId<HTMLInputElement>("all-opponents");
  /** By key, whether one of the user's warriors is ticked. Any other is, unless it is being scored. */
  private readonly ticks: Record<string, boolean> = { ...(recall("opponents") as object) };

  constructor(private readonly workbench: Workbench) {
    for (const box of [this.builtInBox, this.ownBox])
      box.addEventListener("change", () => this.show());
    this.allBox.addEventListener("change", () => {
      this.tick(this.listed(), this.allBox.checked);
      this.show();
    });
    workbench.shelf.changed.listen(() => this.show());
    workbench.seatChosen.listen(() => this.show());
    let subject: string | undefined;
    workbench.changed.listen((change) => {
      if (change !== "edit" || subject !== workbench.subject.id) this.show();
      subject = workbench.subject.id;
    });
  }

  /** Those that are chosen, in the command line's order. */
  all(): Warrior[] {
    const theirs = this.builtInBox.checked ? builtIns(this.workbench.json) : [];
    const own = this.ownBox.checked ? this.listed().filter((it) => this.isTicked(it)) : [];
    return [...theirs.map(({ path }) => builtIn(path)), ...own];
  }

  /** Makes opponents of some warriors, and if they are to play `alone`, of no others. */
  take(warriors: Warrior[], alone: boolean): void {
    if (alone) {
      this.tick(this.own(), false);
      this.builtInBox.checked = false;
    }
    this.tick(warriors, true);
    this.ownBox.checked = true;
    this.show();
  }

  /** Leaves out the other versions of some files that have just been opened. */
  supersede(opened: Warrior[]): void {
    const { shelf } = this.workbench;
    const ids = new Set(opened.map(({ id }) => id));
    const files = new Set(opened.map((warrior) => shelf.originOf(warrior)));
    this.tick(
      this.own().filter((it) => !ids.has(it.id) && files.has(shelf.originOf(it))),
      false,
    );
    this.show();
  }

  private own(): Warrior[] {
    return this.workbench.shelf.list(this.workbench.scene.machine);
  }

  /** The warrior that is scored is among them only if it came as one, as in a folder. */
  private listed(): Warrior[] {
    return this.own().filter(({ id = "" }) => id !== this.workbench.subject.id || this.ticks[id]);
  }

  private isTicked({ id = "" }: Warrior): boolean {
    return this.ticks[id] ?? true;
  }

  private tick(warriors: Warrior[], isTicked: boolean): void {
    for (const { id = "" } of warriors) this.ticks[id] = isTicked;
    if (warriors.length > 0) store("opponents", this.ticks);
  }

  private show(): void {
    const row = (warrior: Warrior): HTMLElement => {
      const box = element("input", { type: "checkbox", checked: this.isTicked(warrior) });
      box.onchange = () => {
        this.tick([warrior], box.checked);
        this.count();
      };
      return element("label", {}, box, ` ${warrior.file}`);
    };
    byId("opponent-list").hidden = !this.ownBox.checked;
    byId("opponents").replaceChildren(...this.listed().map(row));
    this.count();
  }

  private count(): void {
    const listed = this.listed();
    const ticked = listed.filter((warrior) => this.isTicked(warrior)).length;
    const share = ticked < listed.length ? `${ticked} of ` : "";
    setText("mine-count", `My other warriors (${share}${listed.length})`);
    this.allBox.checked = ticked === listed.length;
    this.allBox.indeterminate = ticked > 0 && ticked < listed.length;
    this.changed.emit();
  }
}
