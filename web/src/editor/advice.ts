/** What the assembler tells the editor: underlines, completions, and help on hover. */

import {
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { type Diagnostic, linter } from "@codemirror/lint";
import type { Extension, Text } from "@codemirror/state";
import { type EditorView, hoverTooltip, type Tooltip } from "@codemirror/view";

import {
  analyse,
  type Analysis,
  explainLine,
  explainName,
  type Stretch,
  type Term,
} from "../../generated/ferromars_web";
import { button, element } from "../dom";
import { forThePage } from "../words";
import type { Workbench } from "../workbench";
import { COMMENT_MARKS, type Vocabulary, WORDS } from "./language";

/** What the page does for the editor. */
export interface Helpers {
  /** Hears of each analysis. */
  report: (analysis: Analysis) => void;
  tune: (constant: string) => void;
}

export function advice(
  workbench: Workbench,
  vocabulary: Vocabulary,
  { report, tune }: Helpers,
): Extension {
  const lint = (view: EditorView): Diagnostic[] => {
    const analysis = analyse(workbench.json, workbench.seat);
    report(analysis);
    return underlines(analysis, view.state.doc, workbench);
  };
  return [
    linter(lint, { delay: 250 }),
    autocompletion({
      override: [(context) => complete(context, workbench, vocabulary)],
      icons: false,
      // Enter ends a line, unless a completion has been chosen with the arrows.
      selectOnOpen: false,
    }),
    hoverTooltip((view, position) =>
      explain(view.state.doc, position, workbench, vocabulary, tune),
    ),
  ];
}

function underlines(
  { problems, fittingRules }: Analysis,
  text: Text,
  workbench: Workbench,
): Diagnostic[] {
  const apply = (): void => workbench.changeRules({ preset: fittingRules, settings: {} });
  const actions = fittingRules ? [{ name: `Use the ${fittingRules} rules`, apply }] : [];
  if (problems.some(({ help }) => help?.endsWith("extension .war")))
    actions.push({ name: "Open it as DCoreWars", apply: () => openAsDCoreWars(workbench) });
  return problems.flatMap(({ isError, message, help, stretches }) => {
    const ranges = stretches.map((stretch) => rangeOf(stretch, text));
    return (ranges.length > 0 ? ranges : [{ from: 0, to: 0 }]).map((range): Diagnostic => ({
      ...range,
      severity: isError ? "error" : "warning",
      message: forThePage(help ? `${message}\n${help}` : message),
      actions: isError ? actions : [],
    }));
  });
}

function openAsDCoreWars(workbench: Workbench): void {
  const { file, source } = workbench.warrior;
  workbench.goHome("rvm");
  workbench.place(workbench.shelf.add("rvm", { file: file.replace(/(\.\w*)?$/, ".war"), source }));
}

/** The assembler counts characters, and JavaScript counts an emoji as two. */
function rangeOf({ line, start, end }: Stretch, text: Text): { from: number; to: number } {
  const { from, text: content } = text.line(Math.min(line, text.lines));
  const offset = (column: number): number =>
    from + [...content].slice(0, column - 1).join("").length;
  return { from: offset(start), to: offset(end) };
}

/** The words that begin a statement. Only operands come after one. */
const BEGINS: Term["role"][] = ["instruction", "directive"];

function complete(
  context: CompletionContext,
  workbench: Workbench,
  vocabulary: Vocabulary,
): CompletionResult | null {
  const { machine } = vocabulary;
  const line = context.state.doc.lineAt(context.pos);
  if (line.text.slice(0, context.pos - line.from).includes(COMMENT_MARKS[machine])) return null;
  const typed = context.matchBefore(machine === "mars" ? /\.?\w*/ : /[.$]?\w*/);
  if (!typed || /^\$?\d/.test(typed.text) || (typed.text === "" && !context.explicit)) return null;

  const { labels, constants } = analyse(workbench.json, workbench.seat);
  const earlier = line.text.slice(0, typed.from - line.from).match(/\.?\w+/g) ?? [];
  const isAnOperand = earlier.some((word) =>
    BEGINS.includes(vocabulary.find(word)?.role ?? "mode"),
  );
  const words = vocabulary.terms.filter(
    ({ role }) => role !== "mode" && BEGINS.includes(role) !== isAnOperand,
  );
  const options: Completion[] = [
    ...(isAnOperand ? labels : []).map((label) => ({ label, detail: "label", boost: 1 })),
    ...constants.map((label) => ({ label, detail: "constant", boost: 1 })),
    ...words.map(({ word, meaning }) => ({ label: word, detail: meaning })),
  ];
  // A word that is whole needs no completing, and Enter should then end the line.
  const isWhole = vocabulary.find(typed.text) || constants.includes(typed.text);
  const others = options.filter(({ label }) => label !== typed.text);
  const offered = others.filter(({ label }) =>
    label.toLowerCase().startsWith(typed.text.toLowerCase()),
  );
  const isUsedLabel = labels.includes(typed.text) && line.text.trim() !== typed.text;
  return (isWhole || isUsedLabel) && !context.explicit
    ? null
    : { from: typed.from, options: offered };
}

function explain(
  text: Text,
  position: number,
  workbench: Workbench,
  vocabulary: Vocabulary,
  tune: Helpers["tune"],
): Tooltip | null {
  const line = text.lineAt(position);
  const column = position - line.from;
  const [code = ""] = line.text.split(COMMENT_MARKS[vocabulary.machine]);
  const tokens = code.matchAll(new RegExp(`${WORDS[vocabulary.machine].source}|\\d\\w*|\\S`, "g"));
  const token = [...tokens].findLast(
    ({ index, 0: word }) => index <= column && column <= index + word.length,
  );
  if (!token) return null;

  const entries = meaningsOf(token[0], line.number, workbench, vocabulary);
  if (entries.length === 0) return null;
  const parts = entries.flatMap(([term, meaning]) => [
    element("code", {}, term),
    element("p", {}, meaning),
  ]);
  const pos = line.from + token.index;
  const dom = element("div", { className: "explanation" }, ...parts);
  if (analyse(workbench.json, workbench.seat).constants.includes(token[0]))
    dom.append(button(`Tune ${token[0]}…`, () => tune(token[0])));
  return { pos, end: pos + token[0].length, above: true, create: () => ({ dom }) };
}

/** A name gives its value. An instruction gives what its line does, or failing that, its own meaning. */
function meaningsOf(
  word: string,
  line: number,
  { json, seat }: Workbench,
  vocabulary: Vocabulary,
): [term: string, meaning: string][] {
  const term = vocabulary.find(word);
  if (!term || term.role === "constant") {
    const value = /^[A-Za-z_]/.test(word) ? explainName(json, seat, line, word) : undefined;
    const meaning = [term?.meaning, value].filter(Boolean).join(" ");
    return meaning ? [[word, meaning]] : [];
  }
  const assembled = term.role === "instruction" ? explainLine(json, seat, line) : [];
  if (assembled.length === 0) return [[term.usage, term.meaning]];
  return assembled.map(({ code, meaning }) => [code, meaning]);
}
