/** The slider through a round, over a graph of each warrior's processes or cells. */

import { byId, fitCanvas } from "../dom";
import type { Frame, Playback } from "../playback";
import { css, palette } from "../theme";
import { number } from "../words";

export function setUpTimeline(playback: Playback): void {
  const slider = byId<HTMLInputElement>("timeline");
  slider.addEventListener("input", () => playback.go({ seek: slider.valueAsNumber }));
  followFingers(slider, playback);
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

/** A slider moves as soon as it is touched, so fingers reach only its frame, and can scroll from there. */
function followFingers(slider: HTMLInputElement, playback: Playback): void {
  const LEAST_DRAG = 10;
  const frame = byId("time-frame");
  let start = 0;
  const seek = ({ clientX, target }: MouseEvent): void => {
    if (target === slider) return;
    const { left, width } = frame.getBoundingClientRect();
    const share = Math.max(0, (clientX - left) / width);
    playback.go({ seek: Math.round(share * Number(slider.max)) });
  };
  frame.addEventListener("click", seek);
  frame.addEventListener("pointerdown", ({ clientX }) => (start = clientX));
  frame.addEventListener("pointermove", (event) => {
    if (!event.buttons || Math.abs(event.clientX - start) < LEAST_DRAG) return;
    start = Infinity;
    seek(event);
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
