/** Leads through a lesson, on a battle of its own. */

import { byId, onClick, setText } from "../dom";
import { showTool } from "../tools/tabs";
import type { Workbench } from "../workbench";
import { LESSONS, type Step } from "./lessons";

const VISIT = "lesson";

export class Guide {
  private index = 0;
  /** The step whose battle is on show. */
  private staged?: Step;

  constructor(private readonly workbench: Workbench) {
    onClick("lesson-start", () => {
      this.staged = undefined;
      showTool("inspect");
      this.turnTo(0);
      byId("lesson-next").focus();
    });
    onClick("lesson-back", () => this.turnTo(Math.max(0, this.index - 1)));
    onClick("lesson-next", () => this.turnTo(this.index + 1));
    onClick("lesson-close", () => this.leave());
    onClick("lesson-show", () =>
      this.steps[this.index]?.presses?.forEach((id) => byId(id).click()),
    );
    workbench.changed.listen(() => {
      byId("lesson").hidden = workbench.visit !== VISIT;
      if (workbench.visit !== VISIT) pointAt(null);
    });
  }

  private get steps(): Step[] {
    return LESSONS[this.workbench.scene.machine];
  }

  private leave(): void {
    this.workbench.goHome(this.workbench.scene.machine);
    byId("lesson-start").focus();
  }

  private turnTo(index: number): void {
    const { steps } = this;
    const step = steps[index];
    if (!step) return this.leave();
    this.index = index;
    const staging = steps.slice(0, index + 1).findLast(({ scene }) => scene);
    if (staging?.scene && staging !== this.staged) this.workbench.show(staging.scene(), VISIT);
    this.staged = staging;
    // Both lessons speak of the first warrior's source, and score it.
    this.workbench.chooseSeat(0);

    setText("lesson-title", `${index + 1} of ${steps.length} · ${step.title}`);
    setText("lesson-text", step.text);
    setText("lesson-next", index + 1 === steps.length ? "Finish" : "Next");
    byId("lesson-show").hidden = !step.presses;
    pointAt(step.target);
  }
}

function pointAt(id: string | null): void {
  document.querySelector(".pointed-at")?.classList.remove("pointed-at");
  if (id === null) return;
  byId(id).classList.add("pointed-at");
  byId(id).scrollIntoView({ block: "nearest" });
}
