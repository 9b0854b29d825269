/** Links that hold a battle in their fragment. */

import { fromFragment, toFragment, type View } from "../generated/ferromars_web";
import { byId, notify, onClick, setText } from "./dom";
import type { Playback } from "./playback";
import { type Scene, toJson } from "./scene";
import { messageOf } from "./words";
import type { Visit, Workbench } from "./workbench";

/** Why the link in the page's address cannot be shown, if it cannot. */
function followLink(workbench: Workbench): string | undefined {
  try {
    workbench.goVisiting("link", JSON.parse(fromFragment(location.hash.slice(1))) as Scene);
  } catch (error) {
    return `This link cannot be opened: ${messageOf(error)}. Your own work is as you left it.`;
  }
}

/** Shows what the page's address holds, or else what this tab last showed. */
export function openAddress(workbench: Workbench, isLoading: boolean): void {
  const hasLink = location.hash.length > 1;
  const problem = hasLink ? followLink(workbench) : undefined;
  if (hasLink && !problem) return;
  if (!isLoading || !workbench.resumeVisit()) workbench.goHome(workbench.scene.machine);
  if (problem) notify(problem);
}

const BANNERS: Record<Visit, string> = {
  link: "This battle came from a link. Your own warriors are untouched, and an edit here makes a copy.",
  result: "This is a round as it was scored. Your own battle and its rules are untouched.",
  lesson: "",
};

export function setUpLinks(workbench: Workbench, playback: Playback): void {
  // Unlike hashchange, this also tells of a link that is opened again.
  addEventListener("popstate", () => openAddress(workbench, false));
  onClick("visit-end", () => workbench.goHome(workbench.scene.machine));
  workbench.changed.listen((change) => {
    const words = workbench.visit ? BANNERS[workbench.visit] : "";
    byId("visit").hidden = !words;
    setText("visit-text", words);
    // The address holds a link only for as long as that is what the page shows.
    const isTheLink = change === "scene" && workbench.visit === "link";
    if (location.hash && !isTheLink)
      history.replaceState(null, "", location.pathname + location.search);
  });

  const field = byId<HTMLInputElement>("link");
  onClick("share", () => {
    playback.run(0);
    const view = playback.frame?.view;
    // The end of a round comes after the start of its last cycle.
    const cycle = (view?.cycle ?? 1) + (view?.verdict ? 1 : 0);
    const moment = view && !view.isAltered ? momentOf(view) : undefined;
    try {
      const fragment = toFragment(toJson({ ...workbench.scene, cycle, moment }));
      field.value = new URL(`#${fragment}`, location.href).href;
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

function momentOf({ position, seat, space, cursor, following }: View): Scene["moment"] {
  const cell = following === "nothing" ? { space, address: cursor.address } : null;
  return { position, seat, cell };
}
