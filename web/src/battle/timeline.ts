/** The slider through a round, over a graph of each warrior's processes or cells. */

import { byId, fitCanvas } from "../dom";
import type { Frame, Playback } from "../playback";
import { css, palette } from "../theme";
import { number } from "../words";

export function setUpTimeline(playback: Playback): void {
  const slider = byId<HTMLInputElement>("timeline");
  slider.addEventListener("input", () => playback.go({ seek: slider.valueAsNumber }));
  byId("graph-of").addEventListener("change", () => playback.redraw());
  playback.drawn.listen((frame) => {
    if (!frame) return;
    const { course, view } = frame;
    slider.max = String(course.steps);
    slider.value = String(view.position);
    slider.ariaValueText = `${course.unit} ${number(view.cycle)} of ${number(course.cycles)}`;
    drawGraph(frame);
  });
}

function drawGraph({ course, view }: Frame): void {
  const canvas = byId<HTMLCanvasElement>("graph");
  const context = fitCanvas(canvas);
  const { width, height } = canvas;
  const { seats, ink, paper } = palette();
  const lines =
    byId<HTMLSelectElement>("graph-of").value === "cells" ? course.cells : course.processes;
  // One process and thousands must both be seen, so the scale is logarithmic.
  const highest = Math.log1p(Math.max(2, ...lines.flat()));
  const margin = 4 * devicePixelRatio;
  const level = (count: number): number =>
    height - ((height - margin) * Math.log1p(count)) / highest;

  context.lineWidth = 1.5 * devicePixelRatio;
  lines.forEach((counts, seat) => {
    const colour = seats[seat] ?? ink;
    context.beginPath();
    counts.forEach((count, index) =>
      context.lineTo((width * index) / (counts.length - 1), level(count)),
    );
    context.strokeStyle = css(colour);
    context.stroke();
    context.lineTo(width, height);
    context.lineTo(0, height);
    context.fillStyle = css(colour, 0.16);
    context.fill();
  });

  const now = (width * view.position) / Math.max(1, course.steps);
  context.fillStyle = css(paper, 0.55);
  context.fillRect(now, 0, width - now, height);
}
