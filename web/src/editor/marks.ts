/** The debugger's marks in a source: breakpoints and a profile in the gutter, and the line that is looked at. */

import {
  type EditorState,
  type Extension,
  RangeSet,
  StateEffect,
  StateField,
} from "@codemirror/state";
import {
  type BlockInfo,
  Decoration,
  type DecorationSet,
  EditorView,
  gutter,
  GutterMarker,
  keymap,
  lineNumbers,
} from "@codemirror/view";

import { element } from "../dom";

/** Sets or clears the breakpoint on the line that starts here. */
export const toggleBreakpoint = StateEffect.define<number>();
export const clearBreakpoints = StateEffect.define();
export const showLine = StateEffect.define<number | null>();

const stop = new (class extends GutterMarker {
  toDOM(): Node {
    return element("span", { className: "breakpoint" }, "●");
  }
})();

export const breakpoints = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(before, { changes, effects, state }) {
    const starts = new Set(startsOf(before.map(changes), state));
    for (const effect of effects) {
      if (effect.is(clearBreakpoints)) starts.clear();
      if (effect.is(toggleBreakpoint) && !starts.delete(effect.value)) starts.add(effect.value);
    }
    const isSame = changes.empty && starts.size === before.size;
    return isSame
      ? before
      : RangeSet.of(
          [...starts].map((start) => stop.range(start)),
          true,
        );
  },
});

function startsOf(markers: RangeSet<GutterMarker>, { doc }: EditorState): number[] {
  const starts: number[] = [];
  markers.between(0, doc.length, (from) => void starts.push(doc.lineAt(from).from));
  return starts;
}

export function breakpointLines(state: EditorState): number[] {
  return startsOf(state.field(breakpoints), state).map((start) => state.doc.lineAt(start).number);
}

const shownLine = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(before, { docChanged, effects, state }) {
    const effect = effects.find((it): it is StateEffect<number | null> => it.is(showLine));
    if (!effect) return docChanged ? Decoration.none : before;
    if (effect.value === null || effect.value > state.doc.lines) return Decoration.none;
    const { from } = state.doc.line(effect.value);
    return Decoration.set(Decoration.line({ class: "shown-line" }).range(from));
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** By line, its percentage of the warrior's steps, and that of the rounds in which it ran. */
export type Profile = [line: number, steps: number, reached: number][];
export const showProfile = StateEffect.define<Profile>();

class Usage extends GutterMarker {
  constructor(
    private readonly steps: number,
    private readonly reached: number,
  ) {
    super();
  }

  toDOM(): Node {
    const title = `${this.steps.toFixed(1)}% of its steps; run in ${this.reached.toFixed(0)}% of rounds`;
    const share = this.steps > 0 && this.steps < 1 ? "<1" : this.steps.toFixed(0);
    const made = element(
      "span",
      { className: "usage", title },
      this.reached > 0 ? `${share}%` : "–",
    );
    made.style.setProperty("--share", `${this.steps}%`);
    return made;
  }
}

/** It is of one version of a source, so an edit ends it. */
const profile = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(before, { docChanged, effects, state: { doc } }) {
    const effect = effects.find((it): it is StateEffect<Profile> => it.is(showProfile));
    if (!effect) return docChanged ? RangeSet.empty : before;
    const rows = effect.value.filter(([line]) => line >= 1 && line <= doc.lines);
    const markers = rows.map(([line, steps, reached]) =>
      new Usage(steps, reached).range(doc.line(line).from),
    );
    return RangeSet.of(markers, true);
  },
});

/** `instructions` gives the lines that have one. A breakpoint beside any other goes to the next of those. */
export function marks(instructions: () => number[]): Extension {
  const toggle = (view: EditorView, { from }: Pick<BlockInfo, "from">): boolean => {
    const { doc } = view.state;
    const here = doc.lineAt(from).number;
    const isSet = breakpointLines(view.state).includes(here);
    const line = isSet ? here : (instructions().find((line) => line >= here) ?? here);
    view.dispatch({ effects: toggleBreakpoint.of(doc.line(Math.min(line, doc.lines)).from) });
    return true;
  };
  return [
    breakpoints,
    shownLine,
    profile,
    gutter({
      class: "breakpoints",
      markers: (view) => view.state.field(breakpoints),
      renderEmptyElements: true,
      domEventHandlers: { mousedown: toggle },
    }),
    lineNumbers({ domEventHandlers: { mousedown: toggle } }),
    gutter({ class: "profile", markers: (view) => view.state.field(profile) }),
    keymap.of([{ key: "F9", run: (view) => toggle(view, view.state.selection.main) }]),
  ];
}
