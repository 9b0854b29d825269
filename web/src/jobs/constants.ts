/** The constants of the warrior that is to be tuned, and the values to try for each. */

import { analyse } from "../../generated/ferromars_web";
import { byId, element, paragraph } from "../dom";
import { toJson } from "../scene";
import type { Workbench } from "../workbench";

export class Constants {
  /** By name. They outlast edits, so that what has been typed in them does. */
  private readonly rows = new Map<string, { box: HTMLInputElement; values: HTMLInputElement }>();
  private names: string[] = [];

  constructor(private readonly workbench: Workbench) {
    const refresh = (): boolean | void => byId<HTMLDetailsElement>("tuning").open && this.show();
    byId("tuning").addEventListener("toggle", refresh);
    workbench.changed.listen(refresh);
    workbench.seatChosen.listen(refresh);
  }

  /** Those that are ticked, as `--vary` takes them. */
  varied(): string[] {
    const ticked = this.names.filter((name) => this.row(name).box.checked);
    if (ticked.length === 0) throw new Error("tick a constant to tune");
    return ticked.map((name) => `${name}=${this.row(name).values.value}`);
  }

  tick(name: string): void {
    byId<HTMLDetailsElement>("tuning").open = true;
    this.show();
    const { box, values } = this.row(name);
    box.checked = true;
    values.focus();
  }

  private show(): void {
    const { scene, subject } = this.workbench;
    const { constants } = analyse(toJson({ ...scene, warriors: [subject] }), 0);
    if (String(constants) === String(this.names) && constants.length > 0) return;
    this.names = constants;
    const cells = constants.flatMap((name) => {
      const { box, values } = this.row(name);
      return [element("label", {}, box, ` ${name}`), values];
    });
    const none = paragraph(
      "quiet",
      "It has no constants. Give a number a name with EQU, and it will be here.",
    );
    byId("constants").replaceChildren(...(cells.length > 0 ? cells : [none]));
  }

  private row(name: string): { box: HTMLInputElement; values: HTMLInputElement } {
    const { machine } = this.workbench.scene;
    const key = `${machine} ${name}`;
    const value = machine === "mars" ? "1..CORESIZE-1" : "1..100";
    const row = this.rows.get(key) ?? {
      box: element("input", { type: "checkbox" }),
      values: element("input", { value, ariaLabel: `Values of ${name}`, spellcheck: false }),
    };
    this.rows.set(key, row);
    return row;
  }
}
