/** The list of the user's own warriors and the built-in ones, to choose from and to tidy. */

import { builtIns } from "../../generated/ferromars_web";
import { button, byId, element, paragraph } from "../dom";
import { builtIn, nameIn, type Warrior } from "../scene";
import { counted } from "../words";
import type { Workbench } from "../workbench";

export function choose(workbench: Workbench, take: (warrior: Warrior) => void): void {
  const { shelf, scene } = workbench;
  const dialog = byId<HTMLDialogElement>("chooser");
  const search = byId<HTMLInputElement>("search");
  const tickAll = byId<HTMLInputElement>("tick-all");
  /** The user's warriors that are shown, by their boxes. */
  let boxes = new Map<HTMLInputElement, Warrior>();

  const choice = (warrior: Warrior, ...notes: HTMLElement[]): HTMLElement => {
    const onclick = (): void => {
      dialog.close();
      take(warrior);
    };
    return element("button", { onclick }, element("b", {}, warrior.file), ...notes);
  };
  const note = (text: string, className = "quiet"): HTMLElement =>
    element("span", { className }, text);

  const ownRow = (warrior: Warrior): HTMLElement => {
    const box = element("input", { type: "checkbox", ariaLabel: `Tick ${warrior.file}` });
    boxes.set(box, warrior);
    const rename = button("Rename", () => {
      const name = prompt("Its file's new name", warrior.file)?.trim();
      if (name) shelf.rename(warrior, name);
      list();
    });
    rename.ariaLabel = `Rename ${warrior.file}`;
    const warning = shelf.isOnlyHere(warrior) ? [note("not downloaded", "caution")] : [];
    return element(
      "div",
      { className: "row" },
      box,
      choice(warrior, note(nameIn(warrior.source)), ...warning),
      rename,
    );
  };

  const list = (): void => {
    const isWanted = (...texts: string[]): boolean =>
      texts.join("\n").toLowerCase().includes(search.value.trim().toLowerCase());
    boxes = new Map();
    tickAll.checked = false;
    const all = shelf.list(scene.machine);
    const own = all.filter(({ file, source }) => isWanted(file, nameIn(source)));
    const theirs = builtIns(workbench.json).filter(({ path, summary }) => isWanted(path, summary));
    byId("choices").replaceChildren(
      element("h3", {}, "Mine"),
      ...(all.length > 0
        ? own.map(ownRow)
        : [paragraph("quiet", "Whatever you edit, open or drop is kept here.")]),
      element("h3", {}, "Built in"),
      ...theirs.map(({ path, summary }) => choice(builtIn(path), note(summary))),
    );
  };

  search.value = "";
  search.oninput = list;
  tickAll.onchange = () => boxes.forEach((_, box) => (box.checked = tickAll.checked));
  byId("delete-ticked").onclick = () => {
    const ticked = [...boxes].filter(([box]) => box.checked).map(([, warrior]) => warrior);
    const unsaved = ticked.filter((warrior) => shelf.isOnlyHere(warrior)).length;
    const warning = unsaved > 0 ? ` You have no other copy of ${unsaved}.` : "";
    const question = `Delete ${counted(ticked.length, "warrior")} from this browser?${warning}`;
    if (ticked.length === 0 || !confirm(question)) return;
    shelf.remove(ticked);
    list();
  };
  list();
  dialog.showModal();
}
