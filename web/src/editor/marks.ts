/** The debugger's marks in a source: breakpoints in the gutter, and the line that is looked at. */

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
const toggleBreakpoint = StateEffect.define<number>();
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

function toggle(view: EditorView, { from }: Pick<BlockInfo, "from">): boolean {
  view.dispatch({ effects: toggleBreakpoint.of(from) });
  return true;
}

export const marks: Extension = [
  breakpoints,
  shownLine,
  gutter({
    class: "breakpoints",
    markers: (view) => view.state.field(breakpoints),
    renderEmptyElements: true,
    domEventHandlers: { mousedown: toggle },
  }),
  lineNumbers({ domEventHandlers: { mousedown: toggle } }),
  keymap.of([
    {
      key: "F9",
      run: (view) => toggle(view, view.state.doc.lineAt(view.state.selection.main.head)),
    },
  ]),
];
