/** Entering a hill, if its server is the one that serves this page. */

import { button, byId, element, notify, onClick, paragraph, setText } from "./dom";
import type { Machine, Settings } from "./scene";
import { messageOf } from "./words";
import type { Workbench } from "./workbench";

interface Hill {
  name: string;
  title: string;
  machine: Machine;
  rules: Settings;
  rounds: number;
  summary: string;
}

export async function setUpHills(workbench: Workbench): Promise<void> {
  const all = await listHills();
  const suited = (): Hill[] => all.filter(({ machine }) => machine === workbench.scene.machine);
  const show = (): boolean => (byId("enter-hill").hidden = suited().length === 0);
  workbench.changed.listen(show);
  show();
  onClick("enter-hill", () => {
    setText("entering-title", `Enter ${workbench.subject.file}`);
    byId("hills").replaceChildren(...suited().map((hill) => formFor(hill, workbench)));
    byId<HTMLDialogElement>("entering").showModal();
  });
}

/** A hill's server answers in place of this file, which lists none. */
async function listHills(): Promise<Hill[]> {
  try {
    return ((await (await fetch("hills.json")).json()) as { items?: Hill[] }).items ?? [];
  } catch {
    return [];
  }
}

/** It is the hill's own form, so that the token never comes to this page. */
function formFor(hill: Hill, workbench: Workbench): HTMLElement {
  const practise = (): void => {
    byId<HTMLDialogElement>("entering").close();
    try {
      workbench.changeRules({ preset: null, settings: hill.rules, rounds: hill.rounds });
    } catch (error) {
      notify(`That hill's rules cannot be used here: ${messageOf(error)}.`);
    }
  };
  const action = `../hills/${encodeURIComponent(hill.name)}/enter`;
  return element(
    "form",
    {
      action,
      method: "post",
      enctype: "multipart/form-data",
      target: "_blank",
      className: "group",
    },
    paragraph("", element("b", {}, hill.title), `: ${hill.summary}`),
    element("input", { type: "hidden", name: "source", value: workbench.subject.source }),
    element(
      "div",
      { className: "row" },
      element("button", { className: "primary" }, "Enter it"),
      element("button", { name: "trial", value: "true" }, "Try it"),
      button("Use its rules here", practise, ""),
    ),
  );
}
