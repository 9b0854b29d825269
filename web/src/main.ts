/** Loads the engine, joins the parts of the page, and opens on a battle. */

import init from "../generated/ferromars_web";
import { Core } from "./battle/core";
import { setUpStory } from "./battle/story";
import { setUpTimeline } from "./battle/timeline";
import { setUpTransport } from "./battle/transport";
import { byId, notify, onClick, setPressed } from "./dom";
import { setUpHills } from "./hills";
import { loadEngine } from "./loading";
import { Editor } from "./editor/editor";
import { setUpFiles } from "./editor/files";
import { setUpSeats } from "./editor/seats";
import { setUpKeys } from "./keys";
import { Guide } from "./lesson/guide";
import { openAddress, setUpLinks } from "./links";
import { Opponents } from "./jobs/opponents";
import { Playback } from "./playback";
import { setUpJobs } from "./jobs/panel";
import { Shelf } from "./shelf";
import { setUpTheme } from "./theme";
import { setUpInspector } from "./tools/inspector";
import { setUpRules } from "./tools/rules";
import { setUpTabs } from "./tools/tabs";
import { messageOf } from "./words";
import { Workbench } from "./workbench";

async function start(): Promise<void> {
  const module = await loadEngine();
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
  setUpLinks(workbench, playback);
  setUpKeys(workbench, playback);
  new Core(playback);
  const opponents = new Opponents(workbench);
  const editor = new Editor(workbench, playback);
  setUpFiles(workbench, opponents);
  setUpJobs({ module, workbench, playback, editor, opponents });
  new Guide(workbench);
  void setUpHills(workbench);
  workbench.changed.listen((change) => change === "edit" || (byId("notice").hidden = true));

  document.body.classList.remove("loading");
  openAddress(workbench, true);
  const wantsMotion = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  if (workbench.visit === null && wantsMotion) playback.run(1);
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
start().catch((error: unknown) => notify(`The page could not start: ${messageOf(error)}.`));
