/** A score and a ranking, as tables. */

import type { Scorecard, Standing } from "../../generated/ferromars_web";
import { element } from "../dom";
import { number, withMargin } from "../words";

function table(headings: string[], rows: HTMLElement[]): HTMLElement {
  const head = element(
    "tr",
    {},
    ...headings.map((heading) => element("th", { scope: "col" }, heading)),
  );
  return element(
    "table",
    { className: "results" },
    element("thead", {}, head),
    element("tbody", {}, ...rows),
  );
}

function row(...cells: (Node | string)[][]): HTMLElement {
  return element("tr", {}, ...cells.map((parts) => element("td", {}, ...parts)));
}

function record({ wins, ties, losses }: Standing): string {
  return `${number(wins)} won, ${number(ties)} tied, ${number(losses)} lost`;
}

function bar(standing: Standing): HTMLElement {
  const label = record(standing);
  const parts = (["wins", "ties", "losses"] as const).map((kind) => {
    const part = element("i", { className: kind });
    part.style.flexGrow = String(standing[kind]);
    return part;
  });
  return element(
    "span",
    { className: "bar", role: "img", title: label, ariaLabel: label },
    ...parts,
  );
}

/** `open` is called with an opponent's index and the number of a round that was lost to it. */
export function scoreTable(
  { candidate, matchUps }: Scorecard,
  open: (opponent: number, round: number) => void,
): HTMLElement[] {
  const worstFirst = matchUps.toSorted(([first], [second]) => first.score - second.score);
  const rows = worstFirst.map(([standing, lost]) => {
    const links = lost.map((round) => {
      const ariaLabel = `Debug round ${round} against ${standing.name}`;
      return element(
        "button",
        { className: "link", ariaLabel, onclick: () => open(standing.index, round) },
        String(round),
      );
    });
    return row(
      [standing.name],
      [withMargin(standing.score, standing.margin)],
      [bar(standing)],
      links,
    );
  });
  const hint = matchUps.some(([, lost]) => lost.length) ? " Choose a lost round to see why." : "";
  const total = element("b", { id: "total" }, withMargin(candidate.score, candidate.margin));
  return [
    element("p", { className: "total" }, `${candidate.name} scores `, total),
    element("p", { className: "quiet" }, `${record(candidate)}.${hint}`),
    table(["Against", "Score", "Won · tied · lost", "Lost rounds"], rows),
  ];
}

/** The warriors whose indices are `seated` stand out. */
export function rankingTable(
  ranking: Standing[],
  seated: (index: number) => boolean,
): HTMLElement[] {
  const rows = ranking.map((standing, place) => {
    const score = withMargin(standing.score, standing.margin);
    const made = row([`${place + 1}. ${standing.name}`], [score], [bar(standing)]);
    made.classList.toggle("own", seated(standing.index));
    return made;
  });
  return [table(["Warrior", "Score", "Won · tied · lost"], rows)];
}
