/** A network's RVMs: how full their buffers are, and who is connected to whom. */

import type { Node as Rvm } from "../../generated/ferromars_web";
import { byId, element, letter, shape } from "../dom";

const HEIGHT = 64;
const RADIUS = 11;
const BASE = HEIGHT - RADIUS - 1;

/** What stands above one memory's map. A lone memory has nothing. */
export function headingOf(space: number, network: Rvm[]): Node[] {
  const rvm = network[space];
  if (!rvm) return [];
  return [
    element("b", {}, `RVM ${space}`),
    element("meter", { max: rvm.capacity, value: rvm.buffered, ariaLabel: "Buffer" }),
    element(
      "span",
      { className: "quiet", title: "Words in its buffer" },
      `${rvm.buffered}/${rvm.capacity}`,
    ),
  ];
}

export function drawNetwork(network: Rvm[]): void {
  const picture = byId<SVGSVGElement>("network");
  picture.style.display = network.length > 0 ? "" : "none";
  if (network.length === 0) return;
  const width = picture.clientWidth;
  const centre = (space: number): number => (width * (space + 0.5)) / network.length;

  const shapes: SVGElement[] = [];
  const sentences: string[] = [];
  network.forEach((rvm, from) => {
    for (const [seat, to] of rvm.connections) {
      shapes.push(...arrow(centre(from), centre(to), seat));
      sentences.push(`${letter(seat)} is connected from RVM ${from} to RVM ${to}.`);
    }
    const label = shape("text", { x: centre(from), y: BASE + 4 });
    label.textContent = String(from);
    shapes.push(shape("circle", { cx: centre(from), cy: BASE, r: RADIUS, class: "rvm" }), label);
  });
  picture.ariaLabel = sentences.join(" ") || "No RVM is connected to another.";
  picture.replaceChildren(...shapes);
}

/** An arch whose ends are a little apart, so that one to the same RVM, or back again, shows too. */
function arrow(from: number, to: number, seat: number): SVGElement[] {
  const start = from - 6;
  const end = to + 6;
  const foot = BASE - RADIUS;
  const peak = 14 - 7 * (seat % 3) - (to < from ? 6 : 0);
  const colour = `seat-${seat}`;
  return [
    shape("path", {
      class: `wire ${colour}`,
      d: `M${start} ${foot}C${start} ${peak} ${end} ${peak} ${end} ${foot - 6}`,
    }),
    shape("path", { class: `tip ${colour}`, d: `M${end} ${foot + 1}l-4.5 -8h9z` }),
  ];
}
