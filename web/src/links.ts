/** Links that hold a battle in their fragment. */

import { fromFragment, toFragment } from "../generated/ferromars_web";
import { byId, notify, onClick, setText } from "./dom";
import type { Playback } from "./playback";
import { type Scene, toJson } from "./scene";
import { messageOf } from "./words";
import type { Workbench } from "./workbench";

/** Shows the battle in the page's address, if it has a sound one, and gives whether it did. */
export function followLink(workbench: Workbench): boolean {
  const fragment = location.hash.slice(1);
  if (!fragment) return false;
  try {
    workbench.goVisiting(fragment, JSON.parse(fromFragment(fragment)) as Scene);
    return true;
  } catch (error) {
    notify(`This link cannot be opened: ${messageOf(error)}. Your own work is as you left it.`);
    return false;
  }
}

export function setUpLinks(workbench: Workbench, playback: Playback): void {
  addEventListener(
    "hashchange",
    () => followLink(workbench) || workbench.goHome(workbench.scene.machine),
  );
  onClick("visit-end", () => workbench.goHome(workbench.scene.machine));
  workbench.changed.listen(() => {
    byId("visit").hidden = workbench.visit !== location.hash.slice(1);
  });

  const field = byId<HTMLInputElement>("link");
  onClick("share", () => {
    playback.run(0);
    const view = playback.frame?.view;
    // The end of a round comes after the start of its last cycle.
    const cycle = (view?.cycle ?? 1) + (view?.verdict ? 1 : 0);
    try {
      field.value = new URL(
        `#${toFragment(toJson({ ...workbench.scene, cycle }))}`,
        location.href,
      ).href;
    } catch (error) {
      return notify(`This battle is too large to share: ${messageOf(error)}.`);
    }
    setText("copied", view?.isAltered ? "The link leaves out extra cycles." : "");
    byId<HTMLDialogElement>("sharing").showModal();
  });
  onClick("copy", async () => {
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      setText("copied", "Copied.");
    } catch {
      setText("copied", "The browser would not copy it. Copy the selected text yourself.");
    }
  });
}
