/** Runs one job at a time, shows how far it has come, and says when its results are out of date. */

import { type Answer, describeRules, type Question } from "../../generated/ferromars_web";
import { byId, onClick, paragraph, setText } from "../dom";
import { type Scene, toJson } from "../scene";
import { capitalised, messageOf, number } from "../words";
import { Pool } from "./pool";
import { glimpseView } from "./searches";

/** A job as it was asked for. Nothing that the user does afterwards changes it. */
export interface Snapshot {
  question: Question;
  /** Its warriors are the job's: the user's first, and then their opponents. */
  scene: Scene;
  /** How many are the user's. */
  own: number;
}

export class Runner {
  private pool: Pool | null = null;
  /** The job whose results are on show, and the way to ask for it again. */
  private shown: { snapshot: Snapshot; retake: () => Snapshot } | null = null;

  constructor(private readonly module: WebAssembly.Module) {
    onClick("cancel", () => this.cancel());
  }

  async run(
    take: () => Snapshot,
    view: (answer: Answer, snapshot: Snapshot) => HTMLElement[],
  ): Promise<void> {
    if (this.pool) return;
    let snapshot: Snapshot;
    try {
      snapshot = structuredClone(take());
    } catch (error) {
      return setText("refusal", `${capitalised(messageOf(error))}.`);
    }
    this.shown = { snapshot, retake: take };
    for (const id of ["results", "stale", "refusal"]) byId(id).replaceChildren();
    try {
      const answer = await this.play(snapshot);
      const skipped = answer.skipped.map((reason) =>
        paragraph("problem", `Skipped ${messageOf(reason)}`),
      );
      byId("results").replaceChildren(...view(answer, snapshot), ...skipped);
      const promise = "The true score is within the ± nineteen times in twenty.";
      this.showBusy(
        false,
        `${answer.summary}: ${describeRules(toJson(snapshot.scene))}. ${promise}`,
      );
      this.checkIsCurrent();
    } catch (error) {
      byId("results").replaceChildren();
      this.showBusy(false, `${capitalised(messageOf(error))}.`);
    } finally {
      this.pool = null;
    }
  }

  /** Marks the results if asking again would not be asking the same. */
  checkIsCurrent(): void {
    if (!this.shown || !byId("results").hasChildNodes()) return setText("stale", "");
    const [then, now] = [this.shown.snapshot, this.retaken()].map((it) => it && partsOf(it));
    const parts = Object.keys(then ?? {}).filter((part) => now && then?.[part] !== now[part]);
    // Other rules bring other built-in warriors, which the user did not choose.
    const chosen = parts.filter((part) => part !== "the opponents" || !parts.includes("the rules"));
    const changed = new Intl.ListFormat("en").format(chosen);
    setText("stale", changed && `These results are from before you changed ${changed}.`);
  }

  private retaken(): Snapshot | undefined {
    try {
      return this.shown?.retake();
    } catch {
      return undefined;
    }
  }

  private play({ question, scene }: Snapshot): Promise<Answer> {
    const progress = byId<HTMLProgressElement>("progress");
    const isASearch = "budget" in question;
    const margin = "margin" in question ? question.margin : null;
    progress.value = 0;
    this.showBusy(true, margin ? `Sampling to ± ${margin}…` : "Playing…");
    byId("outcome").scrollIntoView({ block: "nearest" });
    this.pool = new Pool(
      { module: this.module, scene: toJson(scene), question },
      {
        onProgress: (share) => isASearch || (progress.value = share),
        onGlimpse: (glimpse) => {
          progress.value = glimpse.done;
          setText("score-status", `Searching: ${number(glimpse.candidates)} candidates so far…`);
          byId("results").replaceChildren(...glimpseView(glimpse));
        },
        onFinishing: () => isASearch && setText("score-status", "Choosing and testing the winner…"),
      },
    );
    return this.pool.run();
  }

  /** Only a sample or a search is fair when it is cut short. A second press abandons those too. */
  private cancel(): void {
    const question = this.shown?.snapshot.question;
    if (!question) return;
    const hasAnAnswer =
      "margin" in question ? question.margin !== null : question.kind !== "explain";
    if (!hasAnAnswer || !this.pool?.stop()) this.pool?.abandon();
  }

  private showBusy(isBusy: boolean, status: string): void {
    const hadFocus = document.activeElement?.matches("#cancel, .starts");
    byId("busy").hidden = !isBusy;
    for (const start of document.querySelectorAll<HTMLButtonElement>(".starts"))
      start.disabled = isBusy;
    if (hadFocus) byId(isBusy ? "cancel" : "start-score").focus({ preventScroll: true });
    setText("score-status", status);
  }
}

/** What its results depend on, by the words for it. */
function partsOf({ scene, own }: Snapshot): Record<string, string> {
  const { machine, preset, settings, seed, rounds, warriors } = scene;
  const sources = warriors.map(({ source }) => source);
  return {
    "the warrior": JSON.stringify(sources.slice(0, own)),
    "the rules": JSON.stringify([machine, preset, settings, seed, rounds]),
    "the opponents": JSON.stringify(sources.slice(own)),
  };
}
