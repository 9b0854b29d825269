/** A score, a ranking and an explanation, as they are shown. */

import type { Diagnosis, Ranking, Scorecard, Standing } from "../../generated/ferromars_web";
import { button, element, paragraph } from "../dom";
import { capitalised, forThePage, number } from "../words";

/** It is given an opponent's index, and the number of a round against it. */
type Opener = (opponent: number, round: number) => void;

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

/** Its name, and below that its results as a bar and in words. */
function described(name: string, standing: Standing): (Node | string)[] {
  const parts = (["wins", "ties", "losses"] as const).map((kind) => {
    const part = element("i", { className: kind });
    part.style.flexGrow = String(standing[kind]);
    return part;
  });
  return [
    name,
    element("span", { className: "bar" }, ...parts),
    element("span", { className: "record" }, record(standing)),
  ];
}

export function total(words: string, score: string): HTMLElement {
  return paragraph("total", `${words} `, element("b", { id: "total" }, score));
}

export function scoreView({ candidate, matchUps }: Scorecard, open: Opener): HTMLElement[] {
  const hasRounds = matchUps.some(([, lost]) => lost.length);
  const rows = matchUps.map(([standing, lost]) => {
    const links = lost.map((round) => {
      const link = button(String(round), () => open(standing.index, round), "link");
      link.ariaLabel = `Debug round ${round} against ${standing.name}`;
      return link;
    });
    return row(described(standing.name, standing), [standing.score], ...(hasRounds ? [links] : []));
  });
  const hint = hasRounds ? " Choose a lost round to see why." : "";
  return [
    total(`${candidate.name} scores`, candidate.score),
    paragraph("quiet", `${record(candidate)}.${hint}`),
    table(["Against", "Score", ...(hasRounds ? ["Lost rounds"] : [])], rows),
  ];
}

export function rankingView(
  { standings, verdict }: Ranking,
  marksTheFirst: boolean,
): HTMLElement[] {
  const rows = standings.map((standing, place) => {
    const made = row(described(`${place + 1}. ${standing.name}`, standing), [standing.score]);
    made.classList.toggle("own", marksTheFirst && standing.index === 0);
    return made;
  });
  return [paragraph("total", verdict ?? ""), table(["Warrior", "Score"], rows)];
}

export function diagnosisView(
  { name, score, causes, against }: Diagnosis,
  open: Opener,
): HTMLElement[] {
  const items = causes.map(({ headline, cost, circumstances, story, opponent, round }) =>
    element(
      "li",
      {},
      element("b", {}, headline),
      ` costs ${cost}`,
      paragraph("quiet", capitalised(circumstances)),
      paragraph("", story ? `For example, ${forThePage(story)}.` : ""),
      button("Show this moment", () => open(opponent, round)),
    ),
  );
  const none = paragraph("", "No one cause costs points that these rounds can tell from chance.");
  return [
    total(`${name} scores`, score),
    element("h3", {}, "What went wrong first"),
    items.length > 0 ? element("ol", { className: "causes" }, ...items) : none,
    paragraph("quiet", "Beside its source is the share of its steps that each line took."),
    table(
      ["Against", "Score"],
      against.map(([strategy, count, score]) => row([`${strategy} (${count})`], [score])),
    ),
  ];
}
