/** A search as it goes, and what it has found. */

import type { Evolved, Glimpse, Tuned } from "../../generated/ferromars_web";
import { button, element, paragraph, shape } from "../dom";
import { number } from "../words";
import { total } from "./tables";

function code(...parts: (Node | string)[]): HTMLElement {
  return element("pre", { className: "code-block", tabIndex: 0 }, ...parts);
}

/** The leader's rough score, by the rounds that had been played. */
function chart(curve: Glimpse["curve"]): HTMLElement {
  const [LEFT, RIGHT, TOP, BOTTOM] = [32, 316, 10, 96];
  const scores = curve.map(([, score]) => score);
  const low = Math.floor(Math.min(...scores));
  const high = Math.max(low + 1, Math.ceil(Math.max(...scores)));
  const rounds = curve.at(-1)?.[0] || 1;
  const corner = ([played, score]: [number, number]): string =>
    `${LEFT + ((RIGHT - LEFT) * played) / rounds},${BOTTOM - ((BOTTOM - TOP) * (score - low)) / (high - low)}`;
  const label = (text: string, x: number, y: number): SVGElement =>
    Object.assign(shape("text", { x, y, "text-anchor": "end" }), { textContent: text });
  const level = (score: number, y: number): SVGElement[] => [
    shape("line", { x1: LEFT, x2: RIGHT, y1: y, y2: y }),
    label(String(score), LEFT - 5, y + 4),
  ];
  const picture = shape("svg", { class: "curve", viewBox: "0 0 320 114", role: "img" });
  picture.ariaLabel = `The leader's score, from ${low} to ${high}`;
  picture.append(
    ...level(low, BOTTOM),
    ...level(high, TOP),
    shape("polyline", { points: curve.map(corner).join(" ") }),
    label(`${number(rounds)} rounds`, RIGHT, BOTTOM + 15),
  );
  return element("div", {}, picture);
}

export function glimpseView({ curve, leader }: Glimpse): HTMLElement[] {
  return [chart(curve), element("h3", {}, "The best so far"), code(leader)];
}

function gainOver(gain: string | null, what: string): HTMLElement {
  return paragraph("", gain === null ? "" : `Its gain over ${what} is ${gain}.`);
}

export function tunedView({ values, score, gain, diff }: Tuned, accept: () => void): HTMLElement[] {
  const heading = [
    total(`With ${values} it scores`, score),
    gainOver(gain, "the source's own values"),
  ];
  if (!diff)
    return [
      ...heading,
      paragraph("", "The source's own values are the best, so there is nothing to change."),
    ];
  const changed = diff.split("\n").filter((line) => /^[+-]/.test(line));
  const lines = changed.map((line) =>
    element(line.startsWith("+") ? "ins" : "del", {}, `${line}\n`),
  );
  return [...heading, code(...lines), once("Accept", accept)];
}

export function evolvedView(
  { score, unseen, gain, source, curve }: Evolved,
  open: () => void,
): HTMLElement[] {
  return [
    total("The winner scores", score),
    paragraph(
      "",
      unseen === null ? "" : `Against opponents that it had never met, it scores ${unseen}.`,
    ),
    gainOver(gain, "the warrior that it started from"),
    once("Open it as my own", open),
    chart(curve),
    code(source),
  ];
}

function once(text: string, act: () => void): HTMLElement {
  const made = button(text, act, "primary");
  made.addEventListener("click", () => (made.disabled = true));
  return element("div", {}, made);
}
