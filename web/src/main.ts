/** Loads the engine, joins the parts of the page, and opens on a battle. */

import init from "../generated/ferromars_web";
import moduleAddress from "../generated/ferromars_web_bg.wasm?url";
import { Core } from "./battle/core";
import { setUpStory } from "./battle/story";
import { setUpTimeline } from "./battle/timeline";
import { setUpTransport } from "./battle/transport";
import { byId, notify, onClick, setPressed } from "./dom";
import { Editor } from "./editor/editor";
import { setUpFiles } from "./editor/files";
import { setUpSeats } from "./editor/seats";
import { setUpKeys } from "./keys";
import { Guide } from "./lesson/guide";
import { followLink, setUpLinks } from "./links";
import { Playback } from "./playback";
import { Scoring } from "./scoring/panel";
import { Shelf } from "./shelf";
import { setUpTheme } from "./theme";
import { setUpInspector } from "./tools/inspector";
import { setUpRules } from "./tools/rules";
import { setUpTabs } from "./tools/tabs";
import { messageOf } from "./words";
import { Workbench } from "./workbench";

async function start(): Promise<void> {
  // Compiling from bytes works whatever type a server gives the file.
  const module = await WebAssembly.compile(await (await fetch(moduleAddress)).arrayBuffer());
  await init({ module_or_path: module });

  const workbench = new Workbench(new Shelf());
  const playback = new Playback(workbench);
  const redraw = (): void => playback.redraw();
  setUpTheme(redraw);
  setUpTabs(redraw);
  setUpMachines(workbench);
  setUpStory(playback);
  setUpTransport(workbench, playback);
  setUpTimeline(playback);
  setUpInspector(playback);
  setUpRules(workbench);
  setUpSeats(workbench, playback);
  setUpFiles(workbench);
  setUpLinks(workbench, playback);
  setUpKeys(workbench, playback);
  new Core(playback);
  new Editor(workbench, playback);
  new Scoring(module, workbench, playback);
  new Guide(workbench);

  document.body.classList.remove("loading");
  if (followLink(workbench)) return;
  workbench.goHome(workbench.scene.machine);
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) playback.run(1);
}

function setUpMachines(workbench: Workbench): void {
  for (const machine of ["mars", "rvm"] as const) {
    const id = `machine-${machine}`;
    onClick(id, () => workbench.goHome(machine));
    workbench.changed.listen(() => setPressed(id, workbench.scene.machine === machine));
  }
}

onClick("notice-close", () => (byId("notice").hidden = true));
addEventListener(
  "error",
  ({ error }) => error && notify(`That did not work: ${messageOf(error)}.`),
);
start().catch((error: unknown) =>
  notify(`The page could not start: ${messageOf(error)}. It needs a browser from 2025 or later.`),
);
