/** Choosing opponents, and scoring or ranking against them. */

import { builtIns, Trial } from "../../generated/ferromars_web";
import { byId, element, onClick, setText } from "../dom";
import type { Playback } from "../playback";
import { builtIn, type Scene, toJson, type Warrior } from "../scene";
import { capitalised, messageOf } from "../words";
import type { Workbench } from "../workbench";
import { playAll } from "./pool";
import { rankingTable, scoreTable } from "./tables";

export class Scoring {
  private running: AbortController | null = null;
  /** The keys of the user's warriors that are not to be opponents. */
  private readonly leftOut = new Set<string | undefined>();

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly workbench: Workbench,
    private readonly playback: Playback,
  ) {
    onClick("start-score", () => void this.start(false));
    onClick("start-rank", () => void this.start(true));
    onClick("cancel", () => this.running?.abort("enough"));
    byId("margin").addEventListener("change", () => {
      const isSampled = byId<HTMLSelectElement>("margin").value !== "";
      Object.assign(byId("share-placements"), { disabled: isSampled, checked: false });
    });
    byId("against-mine").addEventListener("change", () => this.listOpponents());
    workbench.shelf.changed.listen(() => this.listOpponents());
    workbench.seatChosen.listen(() => this.listOpponents());
    workbench.changed.listen((change) => {
      if (change === "scene") {
        this.running?.abort();
        byId("results").replaceChildren();
      }
      if (change !== "edit") this.listOpponents();
    });
  }

  /** The user's warriors, but for the one that is scored. */
  private others(): Warrior[] {
    const { shelf, scene, warrior } = this.workbench;
    return shelf.list(scene.machine).filter((other) => other.id !== warrior.id);
  }

  private listOpponents(): void {
    const others = this.others();
    setText("start-score", `Score ${this.workbench.warrior.file}`);
    setText("mine-count", `My other warriors (${others.length})`);
    const boxes = others.map(({ id, file }) => {
      const onchange = (): unknown => this.leftOut.delete(id) || this.leftOut.add(id);
      const box = element("input", { type: "checkbox", checked: !this.leftOut.has(id), onchange });
      return element("label", {}, box, ` ${file}`);
    });
    byId("opponents").hidden = !byId<HTMLInputElement>("against-mine").checked;
    byId("opponents").replaceChildren(...boxes);
  }

  /** The warrior in the editor, and then its opponents. In a ranking none plays its own double. */
  private field(isRoundRobin: boolean): Warrior[] {
    const candidate = { ...this.workbench.warrior };
    const opponents: Warrior[] = [];
    if (byId<HTMLInputElement>("against-built-in").checked) {
      opponents.push(...builtIns(this.workbench.json).map(({ path }) => builtIn(path)));
    }
    if (byId<HTMLInputElement>("against-mine").checked) {
      opponents.push(...this.others().filter(({ id }) => !this.leftOut.has(id)));
    }
    const isDouble = ({ source }: Warrior): boolean => isRoundRobin && source === candidate.source;
    return [candidate, ...opponents.filter((opponent) => !isDouble(opponent))];
  }

  private async start(isRoundRobin: boolean): Promise<void> {
    if (this.running) return;
    const scene = {
      ...this.workbench.scene,
      warriors: this.field(isRoundRobin),
      own_placements: !byId<HTMLInputElement>("share-placements").checked,
    };
    const { signal } = (this.running = new AbortController());
    let trial: Trial | undefined;
    byId("results").replaceChildren();
    try {
      const margin = Number(byId<HTMLSelectElement>("margin").value) || undefined;
      const recipe = { module: this.module, scene: toJson(scene), isRoundRobin, margin };
      trial = new Trial(recipe.scene, isRoundRobin, margin);
      const progress = byId<HTMLProgressElement>("progress");
      progress.value = 0;
      this.showBusy(true, margin ? `Sampling to ± ${margin}…` : "Playing…");
      await playAll(trial, recipe, signal, (share) => (progress.value = share));
      // Only a sample is fair to all when it is cut short.
      if (signal.aborted && !(margin && signal.reason === "enough")) throw new Error("cancelled");
      this.showResults(trial, scene, isRoundRobin);
      const promise = "The true score is within the ± nineteen times in twenty.";
      this.showBusy(false, `${trial.summary()}. ${promise}`);
    } catch (error) {
      this.showBusy(false, `${capitalised(messageOf(error))}.`);
    } finally {
      trial?.free();
      this.running = null;
    }
  }

  private showBusy(isBusy: boolean, status: string): void {
    if (!isBusy && document.activeElement === byId("cancel")) byId("start-score").focus();
    byId("cancel").hidden = !isBusy;
    byId("progress").hidden = !isBusy;
    setText("score-status", status);
  }

  private showResults(trial: Trial, scene: Scene, isRoundRobin: boolean): void {
    const tables = isRoundRobin
      ? rankingTable(trial.ranking(), (index) => index === 0)
      : scoreTable(trial.scorecard(), (opponent, round) => this.debug(scene, opponent, round));
    const skipped = trial
      .skipped()
      .map((reason) => element("p", { className: "problem" }, `Skipped ${reason}`));
    byId("results").replaceChildren(...tables, ...skipped);
  }

  /** Opens a round just as it was scored, at the moment when it was lost. */
  private debug(scene: Scene, opponent: number, round: number): void {
    const pair = scene.warriors.filter((_, index) => index === 0 || index === opponent);
    const warriors = pair.map((scored) => {
      const latest = this.workbench.shelf.latest(scored);
      return latest.source === scored.source
        ? latest
        : { file: scored.file, source: scored.source };
    });
    this.workbench.arrange({ ...scene, warriors, round, cycle: 1 });
    this.playback.go({ whyLost: 0 });
    byId("battle").scrollIntoView({ block: "nearest" });
  }
}
