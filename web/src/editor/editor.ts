/** The editor, which keeps the text, the history and the breakpoints of each seat. */

import { acceptCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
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

import type { Analysis } from "../../generated/ferromars_web";
import { byId, onClick, setText } from "../dom";
import type { Frame, Playback } from "../playback";
import type { Warrior } from "../scene";
import { counted } from "../words";
import type { Workbench } from "../workbench";
import { advice } from "./advice";
import { colouring, Vocabulary } from "./language";
import { breakpointLines, breakpoints, clearBreakpoints, marks, showLine } from "./marks";

export class Editor {
  private readonly view = new EditorView({ parent: byId("editor") });
  /** The states of the warriors that have been shown, and the source that each had then. */
  private readonly states = new WeakMap<Warrior, { state: EditorState; source: string }>();
  private readonly adviser = new Compartment();
  private shownLine: number | null | undefined;

  constructor(
    private readonly workbench: Workbench,
    private readonly playback: Playback,
  ) {
    workbench.changed.listen((change) => change === "edit" || this.showSeat());
    workbench.seatChosen.listen(() => this.showSeat());
    playback.loaded.listen(() => this.sendBreakpoints());
    playback.drawn.listen((frame) => this.markLine(frame));
    playback.arrived.listen((frame) => this.revealLine(frame));
    onClick("break-clear", () => this.clearBreakpoints());
    onClick("diagnosis", () => {
      this.view.focus();
      nextDiagnostic(this.view);
    });
  }

  private showSeat(): void {
    const { warrior, scene } = this.workbench;
    const vocabulary = new Vocabulary(scene.machine);
    const kept = this.states.get(warrior);
    const isCurrent = kept?.source === warrior.source;
    const extensions = this.extensions(vocabulary);
    this.view.setState(
      isCurrent ? kept.state : EditorState.create({ doc: warrior.source, extensions }),
    );
    // New advice looks at the source afresh, under rules that may have changed.
    this.view.dispatch({
      effects: this.adviser.reconfigure(advice(this.workbench, vocabulary, diagnose)),
    });
    this.shownLine = undefined;
    this.playback.redraw();
  }

  private extensions(vocabulary: Vocabulary): Extension {
    const explainHere = (view: EditorView): boolean => {
      activateHover(view, view.state.selection.main.head, 1);
      return true;
    };
    return [
      marks,
      history(),
      drawSelection(),
      EditorView.lineWrapping,
      highlightSpecialChars(),
      colouring(vocabulary),
      this.adviser.of([]),
      tooltips({ parent: document.body }),
      EditorState.tabSize.of(8),
      // Tab is left to move the focus, so that the editor is no trap.
      keymap.of([
        { key: "Tab", run: acceptCompletion },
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
    if (docChanged) {
      this.shownLine = undefined;
      this.workbench.edit(state.doc.toString());
    }
    this.states.set(warrior, { state, source: warrior.source });
    if (!docChanged && state.field(breakpoints) !== startState.field(breakpoints))
      this.sendBreakpoints();
  }

  private sendBreakpoints(): void {
    const breakAtLines = this.workbench.scene.warriors.flatMap((warrior, seat) => {
      const state = this.states.get(warrior)?.state;
      return (state ? breakpointLines(state) : []).map((line): [number, number] => [seat, line]);
    });
    this.playback.adjust({ breakAtLines });
  }

  private clearBreakpoints(): void {
    const effects = clearBreakpoints.of(null);
    for (const warrior of this.workbench.scene.warriors) {
      const kept = this.states.get(warrior);
      if (kept) kept.state = kept.state.update({ effects }).state;
    }
    this.view.dispatch({ effects });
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

  /** Turns to that line, unless someone is typing. Only the editor scrolls, and never the page. */
  private revealLine(frame: Frame): void {
    const [seat, line] = frame.view.cursor.source ?? [];
    if (seat === undefined || line === undefined || this.view.hasFocus) return;
    this.workbench.chooseSeat(seat);
    this.markLine(frame);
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
  setText("diagnosis", place + worst.message + help + more);
}
