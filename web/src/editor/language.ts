/** Colours for both languages. The words come from the assemblers. */

import {
  HighlightStyle,
  StreamLanguage,
  type StringStream,
  syntaxHighlighting,
} from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

import { type Term, terms } from "../../generated/ferromars_web";
import type { Machine } from "../scene";

export const COMMENT_MARKS: Record<Machine, string> = { mars: ";", rvm: "#" };
/** A name, with the dot of a modifier or a directive, or the dollar of a register. */
export const WORDS: Record<Machine, RegExp> = {
  mars: /\.?[A-Za-z_]\w*/,
  rvm: /\$\w+|\.?[A-Za-z_]\w*/,
};

const TOKENS: Record<Term["role"], string> = {
  instruction: "keyword",
  directive: "meta",
  modifier: "keyword",
  mode: "operator",
  constant: "atom",
  register: "operator",
};

export class Vocabulary {
  readonly terms: Term[];
  private readonly byWord = new Map<string, Term>();

  constructor(readonly machine: Machine) {
    this.terms = terms(machine);
    for (const term of this.terms) {
      this.byWord.set(term.word, term);
      if (term.role === "register") this.byWord.set(term.usage, term);
    }
  }

  find(word: string): Term | undefined {
    return this.byWord.get(word) ?? this.byWord.get(word.toLowerCase());
  }
}

const style = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--keyword)", fontWeight: "600" },
  { tag: [tags.meta, tags.atom], color: "var(--directive)" },
  { tag: tags.operator, color: "var(--mode)" },
  { tag: tags.number, color: "var(--number)" },
  // Prose is narrower in a proportional font, so fewer comments wrap.
  { tag: tags.comment, color: "var(--quiet)", font: "0.9em system-ui, sans-serif" },
]);

export function colouring(vocabulary: Vocabulary): Extension {
  const mark = COMMENT_MARKS[vocabulary.machine];
  const word = new RegExp(`^(?:${WORDS[vocabulary.machine].source})`);
  const token = (stream: StringStream): string | null => {
    if (stream.eatSpace()) return null;
    if (stream.eat(mark)) {
      stream.skipToEnd();
      return "comment";
    }
    if (stream.match(/^\d\w*/)) return "number";
    if (!stream.match(word)) stream.next();
    const term = vocabulary.find(stream.current());
    return term ? TOKENS[term.role] : null;
  };
  const languageData = { commentTokens: { line: mark } };
  return [StreamLanguage.define({ token, languageData }), syntaxHighlighting(style)];
}
