/** Opening, dropping and downloading files. */

import { largestFile, openFile } from "../../generated/ferromars_web";
import { byId, element, notify, onClick } from "../dom";
import type { Machine, Warrior } from "../scene";
import { showTool } from "../tools/tabs";
import { messageOf } from "../words";
import type { Workbench } from "../workbench";

export function setUpFiles(workbench: Workbench): void {
  const picker = byId<HTMLInputElement>("files");
  const pick = (areOpponents: boolean): void => {
    picker.onchange = () => {
      void open(workbench, [...(picker.files ?? [])], areOpponents);
      picker.value = "";
    };
    picker.click();
  };
  onClick("open", () => pick(false));
  onClick("add-opponents", () => pick(true));
  onClick("download", () => download(workbench.warrior));

  addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  addEventListener("drop", (event) => {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    void open(workbench, files, byId("score").contains(event.target as Node));
  });
}

/** Puts files on the shelf. One or two also take seats, and more become opponents. */
async function open(workbench: Workbench, files: File[], areOpponents: boolean): Promise<void> {
  const opened: [Machine, Warrior][] = [];
  const failures: string[] = [];
  for (const file of files) {
    try {
      opened.push(await shelve(workbench, file));
    } catch (error) {
      failures.push(`${file.name} was not opened: ${messageOf(error)}.`);
    }
  }
  if (failures.length > 0) notify(failures.slice(0, 5).join(" "));

  const [machine] = opened[0] ?? [];
  if (!machine) return;
  if (machine !== workbench.scene.machine) workbench.goHome(machine);
  const warriors = opened.filter(([own]) => own === machine).map(([, warrior]) => warrior);
  if (areOpponents || warriors.length > 2) {
    const box = byId<HTMLInputElement>("against-mine");
    if (!box.checked) box.click();
    showTool("score");
  } else if (warriors.length === 2) {
    workbench.arrange({ warriors });
  } else if (warriors[0]) {
    workbench.place(warriors[0]);
  }
}

async function shelve({ shelf, scene }: Workbench, file: File): Promise<[Machine, Warrior]> {
  if (file.size > largestFile()) throw new Error(`it is larger than ${largestFile() >> 20} MiB`);
  const opened = openFile(file.name, new Uint8Array(await file.arrayBuffer()));
  const machine = opened.machine ?? scene.machine;
  const isSame = (kept: Warrior): boolean =>
    kept.file === opened.file && kept.source === opened.source;
  return [machine, shelf.list(machine).find(isSame) ?? shelf.add(machine, opened)];
}

function download({ file, source }: Warrior): void {
  // A link chooses its warriors' names, and must not be able to choose a program's.
  const name = /\.(red|redcode|rc|war)$/i.test(file) ? file : `${file}.txt`;
  const href = URL.createObjectURL(new Blob([source]));
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
