/** The editor, which keeps the text, the history and the breakpoints of each seat. */

import { acceptCompletion } from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyKeymap,
  indentLess,
  insertTab,
  isolateHistory,
} from "@codemirror/commands";
import { lintKeymap, nextDiagnostic } from "@codemirror/lint";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import {
  activateHover,
  drawSelection,
  EditorView,
  highlightSpecialChars,
  keymap,
  tooltips,
  type ViewUpdate,
} from "@codemirror/view";

import { analyse, type Analysis } from "../../generated/ferromars_web";
import { byId, onClick, setText } from "../dom";
import type { Frame, Playback } from "../playback";
import type { Warrior } from "../scene";
import { Signal } from "../signal";
import { counted, forThePage } from "../words";
import type { Workbench } from "../workbench";
import { advice } from "./advice";
import { colouring, Vocabulary } from "./language";
import {
  breakpointLines,
  breakpoints,
  clearBreakpoints,
  marks,
  type Profile,
  showLine,
  showProfile,
  toggleBreakpoint,
} from "./marks";

export class Editor {
  /** The user would like to tune the constant of this name. */
  readonly tuningAsked = new Signal<string>();
  private readonly view = new EditorView({ parent: byId("editor") });
  /** The states of the warriors that have been shown, and the source that each had then. */
  private readonly states = new WeakMap<Warrior, { state: EditorState; source: string }>();
  private readonly adviser = new Compartment();
  private shownLine: number | null | undefined;
  private profile?: { source: string; lines: Profile };
  /** Whether Tab has brought the focus here and nothing has been done since, so that it may go on. */
  private isPassingThrough = false;

  constructor(
    private readonly workbench: Workbench,
    private readonly playback: Playback,
  ) {
    workbench.changed.listen((change) => change === "edit" || this.showSeat());
    workbench.seatChosen.listen(() => this.showSeat());
    playback.loaded.listen(() => this.sendBreakpoints());
    playback.drawn.listen((frame) => this.markLine(frame));
    playback.arrived.listen((frame) => this.revealLine(frame));
    playback.answered.listen((frame) => this.turnToLine(frame));
    addEventListener("keydown", (event) => this.noteKey(event), { capture: true });
    addEventListener("pointerdown", () => (this.isPassingThrough = false));
    onClick("break-clear", () => this.clearBreakpoints());
    onClick("diagnosis", () => {
      this.view.focus();
      nextDiagnostic(this.view);
    });
  }

  /** Shows how much each line ran, beside any source that is just this one. */
  showProfile(source: string, lines: Profile): void {
    this.profile = { source, lines };
    this.showSeat();
  }

  /** Replaces the source in the editor, in a way that can be undone. */
  replace(source: string): void {
    const changes = { from: 0, to: this.view.state.doc.length, insert: source };
    this.view.dispatch({ changes, annotations: isolateHistory.of("full") });
  }

  private noteKey({ key }: KeyboardEvent): void {
    if (key === "Tab") this.isPassingThrough ||= !this.view.hasFocus;
    else if (key !== "Shift") this.isPassingThrough = false;
  }

  private showSeat(): void {
    const { warrior, scene } = this.workbench;
    const vocabulary = new Vocabulary(scene.machine);
    const kept = this.states.get(warrior);
    this.view.setState(kept?.source === warrior.source ? kept.state : this.newState(vocabulary));
    // New advice looks at the source afresh, under rules that may have changed.
    const helpers = { report: diagnose, tune: (name: string): void => this.tuningAsked.emit(name) };
    const profile = this.profile?.source === warrior.source ? this.profile.lines : [];
    this.view.dispatch({
      effects: [
        this.adviser.reconfigure(advice(this.workbench, vocabulary, helpers)),
        showProfile.of(profile),
      ],
    });
    this.shownLine = undefined;
    this.playback.redraw();
  }

  private newState(vocabulary: Vocabulary): EditorState {
    const { source, breakpoints = [] } = this.workbench.warrior;
    const state = EditorState.create({ doc: source, extensions: this.extensions(vocabulary) });
    const lines = breakpoints.filter((line) => line >= 1 && line <= state.doc.lines);
    const effects = lines.map((line) => toggleBreakpoint.of(state.doc.line(line).from));
    return state.update({ effects }).state;
  }

  private extensions(vocabulary: Vocabulary): Extension {
    const explainHere = (view: EditorView): boolean => {
      activateHover(view, view.state.selection.main.head, 1);
      return true;
    };
    const tab = (view: EditorView): boolean =>
      !this.isPassingThrough && (acceptCompletion(view) || insertTab(view));
    const backTab = (view: EditorView): boolean => !this.isPassingThrough && indentLess(view);
    return [
      marks(() => analyse(this.workbench.json, this.workbench.seat).lines),
      history(),
      drawSelection(),
      EditorView.lineWrapping,
      highlightSpecialChars(),
      colouring(vocabulary),
      this.adviser.of([]),
      tooltips({ parent: document.body }),
      EditorState.tabSize.of(8),
      keymap.of([
        { key: "Tab", run: tab, shift: backTab },
        { key: "F1", run: explainHere },
        ...defaultKeymap,
        ...historyKeymap,
        ...lintKeymap,
      ]),
      EditorView.contentAttributes.of({ "aria-label": "Source" }),
      // A file that is dropped is opened by the page, and not pasted in.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorView.updateListener.of((update) => this.takeIn(update)),
    ];
  }

  private takeIn({ state, startState, docChanged }: ViewUpdate): void {
    const { warrior } = this.workbench;
    warrior.breakpoints = breakpointLines(state);
    if (docChanged) {
      this.shownLine = undefined;
      this.workbench.edit(state.doc.toString());
    }
    this.states.set(warrior, { state, source: warrior.source });
    if (!docChanged && state.field(breakpoints) !== startState.field(breakpoints)) {
      this.workbench.note({});
      this.sendBreakpoints();
    }
  }

  private sendBreakpoints(): void {
    const breakAtLines = this.workbench.scene.warriors.flatMap(({ breakpoints = [] }, seat) =>
      breakpoints.map((line): [number, number] => [seat, line]),
    );
    this.playback.adjust({ breakAtLines });
  }

  private clearBreakpoints(): void {
    const effects = clearBreakpoints.of(null);
    for (const warrior of this.workbench.scene.warriors) {
      const kept = this.states.get(warrior);
      if (kept) kept.state = kept.state.update({ effects }).state;
      warrior.breakpoints = [];
    }
    this.view.dispatch({ effects });
    this.workbench.note({});
  }

  /** Marks the line that the cursor's cell is a copy of, if that is in this source. */
  private markLine(frame: Frame | null): void {
    const [seat, line] = frame?.view.cursor.source ?? [];
    const isHere = seat === this.workbench.seat && this.playback.problem === null;
    const shown = isHere ? (line ?? null) : null;
    if (shown === this.shownLine) return;
    this.shownLine = shown;
    this.view.dispatch({ effects: showLine.of(shown) });
  }

  /** Turns to the source that has that line, unless someone is typing. */
  private turnToLine(frame: Frame): void {
    const [seat] = frame.view.cursor.source ?? [];
    if (seat === undefined || this.view.hasFocus) return;
    this.workbench.showSeat(seat);
    this.markLine(frame);
    this.revealLine(frame);
  }

  /** Scrolls to that line. Only the editor scrolls, and never the page. */
  private revealLine(frame: Frame): void {
    const [seat, line] = frame.view.cursor.source ?? [];
    if (seat !== this.workbench.seat || line === undefined || this.view.hasFocus) return;
    const { state, scrollDOM } = this.view;
    const { top, bottom } = this.view.lineBlockAt(
      state.doc.line(Math.min(line, state.doc.lines)).from,
    );
    const isInView =
      top >= scrollDOM.scrollTop && bottom <= scrollDOM.scrollTop + scrollDOM.clientHeight;
    if (!isInView) scrollDOM.scrollTop = top - scrollDOM.clientHeight / 2;
  }
}

/** The line under the editor. */
function diagnose({ problems, length }: Analysis): void {
  const worst = problems.find((problem) => problem.isError) ?? problems[0];
  byId("diagnosis").dataset.level = worst ? (worst.isError ? "error" : "warning") : "fine";
  if (!worst) return setText("diagnosis", `Assembles to ${counted(length ?? 0, "instruction")}.`);
  const place = worst.stretches[0] ? `Line ${worst.stretches[0].line}: ` : "";
  const help = worst.help ? `; ${worst.help}` : "";
  const more = problems.length > 1 ? ` (and ${problems.length - 1} more)` : "";
  setText("diagnosis", forThePage(place + worst.message + help) + more);
}
