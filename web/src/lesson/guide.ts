/** Leads through a lesson, on a battle of its own. */

import { byId, onClick, setText } from "../dom";
import type { Warrior } from "../scene";
import { recall, store } from "../storage";
import { showTool } from "../tools/tabs";
import type { Workbench } from "../workbench";
import { LESSONS, type Step } from "./lessons";

export class Guide {
  private index = 0;
  /** The step whose battle is on show. */
  private staged?: Step;
  /** What the learner has edited, even if a later battle has taken its seat. */
  private work?: Warrior;

  constructor(private readonly workbench: Workbench) {
    onClick("lesson-start", () => {
      this.staged = this.work = undefined;
      showTool("inspect");
      this.turnTo(0);
      byId("lesson-next").focus({ preventScroll: true });
    });
    onClick("lesson-back", () => this.turnTo(Math.max(0, this.index - 1)));
    onClick("lesson-next", () => this.turnTo(this.index + 1));
    onClick("lesson-close", () => this.leave());
    onClick("lesson-show", () =>
      this.steps[this.index]?.presses?.forEach((id) => byId(id).click()),
    );
    workbench.changed.listen(() => this.follow());
    new ResizeObserver(makeRoom).observe(byId("lesson"));
  }

  /** Keeps up with the workbench, which after a reload may be in the middle of a lesson. */
  private follow(): void {
    const { visit, scene } = this.workbench;
    byId("lesson").hidden = visit !== "lesson";
    if (visit !== "lesson") return pointAt(null);
    if (scene.warriors[0]?.id !== undefined) this.work = scene.warriors[0];
    if (this.staged) return;
    const index = Math.min(Number(recall("lesson", "sessionStorage")) || 0, this.steps.length - 1);
    this.staged = this.stagingOf(index);
    this.turnTo(index);
  }

  private stagingOf(index: number): Step | undefined {
    return this.steps.slice(0, index + 1).findLast(({ scene }) => scene);
  }

  private get steps(): Step[] {
    return LESSONS[this.workbench.scene.machine];
  }

  private leave(): void {
    const { workbench, work } = this;
    workbench.goHome(workbench.scene.machine);
    if (work) workbench.place(workbench.shelf.latest(work));
    byId("lesson-start").focus();
  }

  private turnTo(index: number): void {
    const { steps } = this;
    const step = steps[index];
    if (!step) return this.leave();
    this.index = index;
    store("lesson", index, "sessionStorage");
    const staging = this.stagingOf(index);
    const isNew = staging !== this.staged;
    this.staged = staging;
    if (staging?.scene && isNew) this.workbench.goVisiting("lesson", staging.scene());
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
  makeRoom();
  byId(id).scrollIntoView({ block: "nearest" });
}

/** The lesson stays at the top of the window, so nothing must be scrolled to beneath it. */
function makeRoom(): void {
  document.documentElement.style.scrollPaddingTop = `${byId("lesson").offsetHeight + 8}px`;
}
