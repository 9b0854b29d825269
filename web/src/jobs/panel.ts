/** The Score tab: what each of its buttons asks, and what can be done with the answer. */

import type { Allowance, Answer, Command, Question } from "../../generated/ferromars_web";
import { byId, onClick, setText } from "../dom";
import type { Editor } from "../editor/editor";
import type { Playback } from "../playback";
import { EXTENSIONS, type Scene, type Warrior } from "../scene";
import { showTool } from "../tools/tabs";
import { wholeNumber } from "../words";
import type { Workbench } from "../workbench";
import { Constants } from "./constants";
import type { Opponents } from "./opponents";
import { Runner, type Snapshot } from "./runner";
import { evolvedView, tunedView } from "./searches";
import { diagnosisView, rankingView, scoreView } from "./tables";

export interface Parts {
  module: WebAssembly.Module;
  workbench: Workbench;
  playback: Playback;
  editor: Editor;
  opponents: Opponents;
}

const TYPING_PAUSE_MS = 300;

export function setUpJobs(parts: Parts): void {
  const { workbench, editor, opponents } = parts;
  const runner = new Runner(parts.module);
  const constants = new Constants(workbench);
  const view = (answer: Answer, snapshot: Snapshot): HTMLElement[] =>
    viewOf(answer, snapshot, parts);
  for (const [id, take] of Object.entries(questions(parts, constants)))
    onClick(id, () => void runner.run(take, view));

  editor.tuningAsked.listen((name) => {
    workbench.chooseSeat(workbench.seat);
    showTool("score");
    constants.tick(name);
  });
  byId("margin").addEventListener(
    "change",
    () => (byId("sharing-choice").hidden = margin() !== null),
  );

  let timer: number | undefined;
  const keepUp = (): void => {
    const { subject, scene } = workbench;
    setText("start-score", `Score ${subject.file}`);
    setText("revise-text", `Start from ${subject.file}, and not from the classic strategies`);
    byId("evolving").hidden = scene.machine !== "mars";
    byId("start-compare").hidden = scene.warriors.length < 2;
    clearTimeout(timer);
    timer = setTimeout(() => runner.checkIsCurrent(), TYPING_PAUSE_MS);
  };
  workbench.changed.listen(keepUp);
  opponents.changed.listen(keepUp);
}

function margin(): number | null {
  return Number(byId<HTMLSelectElement>("margin").value) || null;
}

function budgetOf(search: "tune" | "evolve"): Allowance {
  const amount = wholeNumber(byId<HTMLInputElement>(`${search}-budget`).value, "the budget");
  return byId<HTMLSelectElement>(`${search}-unit`).value === "rounds"
    ? { rounds: amount }
    : { seconds: amount };
}

/** By the ID of its button, the way to take a snapshot of each job. */
function questions(
  { workbench, opponents }: Parts,
  constants: Constants,
): Record<string, () => Snapshot> {
  const snapshot = (question: Question, own: Warrior[], theirs = opponents.all()): Snapshot => {
    const isShared = margin() === null && byId<HTMLInputElement>("share-placements").checked;
    const own_placements = !isShared || question.kind === "explain";
    const scene = { ...workbench.scene, own_placements, warriors: [...own, ...theirs] };
    return { question, scene, own: own.length };
  };
  const ofSubject = (question: Question): Snapshot => snapshot(question, [workbench.subject]);
  return {
    "start-score": () => ofSubject({ kind: "score", margin: margin() }),
    "start-explain": () => ofSubject({ kind: "explain" }),
    "start-tune": () =>
      ofSubject({ kind: "tune", varied: constants.varied(), budget: budgetOf("tune") }),
    "start-rank": () => {
      const { subject } = workbench;
      const others = opponents.all().filter(({ source }) => source !== subject.source);
      return snapshot({ kind: "rank", margin: margin() }, [subject], others);
    },
    "start-compare": () => {
      const { warriors } = workbench.scene;
      const others = opponents
        .all()
        .filter(({ id }) => !id || warriors.every((it) => it.id !== id));
      return snapshot({ kind: "compare", candidates: warriors.length }, warriors, others);
    },
    "start-evolve": () => {
      const revise = byId<HTMLInputElement>("revise").checked;
      return snapshot(
        { kind: "evolve", revise, budget: budgetOf("evolve") },
        revise ? [workbench.subject] : [],
      );
    },
  };
}

function viewOf({ findings }: Answer, { scene, question }: Snapshot, parts: Parts): HTMLElement[] {
  const [subject = parts.workbench.subject] = scene.warriors;
  const opener =
    (command: Command) =>
    (opponent: number, round: number): void => {
      openRound({ ...scene, round }, opponent, parts.workbench);
      parts.playback.ask(command);
    };
  switch (findings.kind) {
    case "score":
      return scoreView(findings, opener({ whyLost: 0 }));
    case "rank":
      return rankingView(findings, question.kind === "rank");
    case "explain":
      parts.editor.showProfile(subject.source, findings.profile);
      return diagnosisView(findings, opener({ firstHarm: 0 }));
    case "tune":
      return tunedView(findings, () => accept(subject, findings.source, scene, parts));
    case "evolve":
      return evolvedView(findings, () => {
        const file = `evolved.${EXTENSIONS[scene.machine]}`;
        adopt({ file, source: findings.source }, scene, parts.workbench);
      });
  }
}

/** Shows a round just as it was played. A warrior that has not changed since can be edited there. */
function openRound(scene: Scene, opponent: number, workbench: Workbench): void {
  const pair = scene.warriors.filter((_, index) => index === 0 || index === opponent);
  const warriors = pair.map(({ file, source, id }) => {
    const latest = workbench.shelf.latest({ file, source, id });
    return latest.source === source ? latest : { file, source };
  });
  const visit = workbench.visit === "lesson" ? "lesson" : "result";
  workbench.goVisiting(visit, {
    ...structuredClone(scene),
    warriors,
    cycle: 1,
    moment: undefined,
    stops: undefined,
  });
}

/** Puts a `tuned` source in the place of the one that it came from, or beside that if it has been edited. */
function accept(
  original: Warrior,
  tuned: string,
  scene: Scene,
  { workbench, editor }: Parts,
): void {
  const isIt = ({ id, source }: Warrior): boolean =>
    id === original.id && source === original.source;
  const seat = workbench.scene.warriors.findIndex(isIt);
  if (seat < 0) return adopt({ file: original.file, source: tuned }, scene, workbench);
  workbench.chooseSeat(seat);
  editor.replace(tuned);
}

/** Makes a warrior the user's own, and opens it. */
function adopt(warrior: Warrior, { machine }: Scene, workbench: Workbench): void {
  if (workbench.scene.machine !== machine) workbench.goHome(machine);
  workbench.place(workbench.shelf.add(machine, warrior));
}
