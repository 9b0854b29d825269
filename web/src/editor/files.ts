/** Opening, dropping and downloading files. */

import { largestFile, machineOf, type Opened, openFile } from "../../generated/ferromars_web";
import { byId, element, notify, onClick } from "../dom";
import type { Opponents } from "../jobs/opponents";
import type { Machine, Warrior } from "../scene";
import { showTool } from "../tools/tabs";
import { counted, messageOf } from "../words";
import type { Workbench } from "../workbench";
import { filesIn, type Found } from "./dropped";

/** Files take seats, join the opponents, or are the only opponents, as a folder is on the command line. */
type Purpose = "seats" | "more opponents" | "field";

export function setUpFiles(workbench: Workbench, opponents: Opponents): void {
  const picker = byId<HTMLInputElement>("files");
  const pick = (purpose: Purpose): void => {
    picker.onchange = () => {
      const found = [...(picker.files ?? [])].map((file) => ({ path: file.name, file }));
      void open(found, purpose, workbench, opponents);
      picker.value = "";
    };
    picker.click();
  };
  onClick("open", () => pick("seats"));
  onClick("add-opponents", () => pick("more opponents"));
  onClick("download", () => {
    download(workbench.warrior);
    workbench.shelf.noteDownloaded(workbench.warrior);
  });

  addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  addEventListener("drop", async (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    const purpose = byId("score").contains(event.target as Node) ? "more opponents" : "seats";
    try {
      const { found, hasFolder } = await filesIn(event.dataTransfer);
      await open(found, hasFolder ? "field" : purpose, workbench, opponents);
    } catch (error) {
      notify(`What was dropped cannot be read: ${messageOf(error)}.`);
    }
  });
}

async function open(
  found: Found[],
  purpose: Purpose,
  workbench: Workbench,
  opponents: Opponents,
): Promise<void> {
  const MOST_SEATED = 2;
  if (purpose === "seats" && found.length > MOST_SEATED) purpose = "field";
  const machine = machineFor(found, workbench.scene.machine);
  // A file of any name may be meant for a seat. Among others it is likelier to be a README.
  const mayHaveAnyName = purpose === "seats" && found.every(({ path }) => !machineOf(path));
  const suits = ({ path }: Found): boolean => mayHaveAnyName || machineOf(path) === machine;
  const { opened, failures } = await read(found.filter(suits));

  const warriors = workbench.shelf.addFiles(machine, opened);
  if (warriors.length > 0 && machine !== workbench.scene.machine) workbench.goHome(machine);
  opponents.supersede(warriors);
  if (warriors.length > 0 && purpose !== "seats") {
    opponents.take(warriors, purpose === "field");
    showTool("score");
  } else if (warriors.length === MOST_SEATED) {
    workbench.arrange({ warriors });
  } else if (warriors[0]) {
    workbench.place(warriors[0]);
  }

  const others = found.filter((it) => !suits(it));
  const passed = `Passed over ${counted(others.length, "file")} with other extensions, such as ${others[0]?.path}.`;
  const remarks = [...failures.slice(0, 5), ...(others.length > 0 ? [passed] : [])];
  byId("notice").hidden = true;
  if (remarks.length > 0) notify(remarks.join(" "));
  else if (found.length === 0 && purpose === "field") notify("That folder is empty.");
}

/** The machine that most of the files are for. */
function machineFor(found: Found[], present: Machine): Machine {
  const count = (machine: Machine): number =>
    found.filter(({ path }) => machineOf(path) === machine).length;
  const other = present === "mars" ? "rvm" : "mars";
  return count(other) > count(present) ? other : present;
}

async function read(found: Found[]): Promise<{ opened: Opened[]; failures: string[] }> {
  const progress = byId<HTMLProgressElement>("opening");
  Object.assign(progress, { max: found.length || 1, value: 0, hidden: found.length < 10 });
  const paths = new Set(found.map(({ path }) => path));
  const opened: Opened[] = [];
  const failures: string[] = [];
  for (const { path, file } of found) {
    try {
      if (file.size > largestFile())
        throw new Error(`it is larger than ${largestFile() >> 20} MiB`);
      const text = openFile(path, new Uint8Array(await file.arrayBuffer()));
      // An image beside its source plays once.
      if (text.file === path || !paths.has(text.file)) opened.push(text);
    } catch (error) {
      failures.push(`${path} was not opened: ${messageOf(error)}.`);
    }
    progress.value++;
  }
  progress.hidden = true;
  return { opened, failures };
}

function download({ file, source }: Warrior): void {
  // A link chooses its warriors' names, and must not be able to choose a program's.
  const base = file.slice(file.lastIndexOf("/") + 1);
  const name = /\.(red|redcode|rc|war|txt|asm|s)$/i.test(base) ? base : `${base}.txt`;
  const href = URL.createObjectURL(new Blob([source], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
