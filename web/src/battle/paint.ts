/** Drawing cells. Each thing that can happen to one has its own shape, as well as a player's colour. */

import { Layer } from "../../generated/ferromars_web";
import { type Colour, css, palette } from "../theme";

/** Where cells are on a canvas. Lengths are in the screen's own pixels. */
export interface Grid {
  side: number;
  columns: number;
  left: number;
  top: number;
}

/** Under this many pixels, a cell is only a colour. */
const SMALLEST_WITH_MARKS = 4;
const HOT = 160;
const scratch = document.createElement("canvas");

export function corner(grid: Grid, index: number): [x: number, y: number] {
  const row = Math.floor(index / grid.columns);
  return [grid.left + (index % grid.columns) * grid.side, grid.top + row * grid.side];
}

export function paintCells(
  context: CanvasRenderingContext2D,
  grid: Grid,
  layers: Uint8Array,
): void {
  const count = layers.length / Layer.Count;
  if (count === 0) return;
  const rows = Math.ceil(count / grid.columns);
  const at = (index: number, layer: Layer): number => layers[index * Layer.Count + layer] ?? 0;

  // A pixel for each cell, scaled up, is many times faster than a rectangle for each.
  const image = new ImageData(grid.columns, rows);
  const { seats, empty, ink } = palette();
  for (let index = 0; index < count; index++) {
    const pixel = image.data.subarray(4 * index, 4 * index + 4);
    const owner = seats[at(index, Layer.Owner) - 1];
    const ran = at(index, Layer.ExecutionHeat) / 255;
    pixel.set(empty);
    pixel[3] = 255;
    if (owner) blend(pixel, owner, 0.42 + (0.58 * at(index, Layer.WriteHeat)) / 255);
    if (ran > 0) {
      blend(pixel, seats[at(index, Layer.Executor) - 1] ?? ink, ran);
      blend(pixel, ink, 0.5 * ran);
    }
  }
  Object.assign(scratch, { width: grid.columns, height: rows });
  scratch.getContext("2d")?.putImageData(image, 0, 0);
  const width = grid.columns * grid.side;
  const height = rows * grid.side;
  context.imageSmoothingEnabled = false;
  context.drawImage(scratch, grid.left, grid.top, width, height);
  if (grid.side < SMALLEST_WITH_MARKS) return;

  for (let row = 1; row <= rows; row++)
    context.clearRect(grid.left, grid.top + row * grid.side - 1, width, 1);
  for (let column = 1; column <= grid.columns; column++)
    context.clearRect(grid.left + column * grid.side - 1, grid.top, 1, height);
  for (let index = 0; index < count; index++) {
    const heat = at(index, Layer.ReadHeat) / 255;
    if (heat > 0)
      outline(context, grid, index, css(seats[at(index, Layer.Reader) - 1] ?? ink, heat));
    if (at(index, Layer.Process)) dot(context, grid, index);
    if (at(index, Layer.Breakpoint)) outline(context, grid, index, css(palette().alarm), 1);
  }
}

function blend(pixel: Uint8ClampedArray, colour: Colour, share: number): void {
  colour.forEach((level, channel) => {
    pixel[channel] = (pixel[channel] ?? 0) * (1 - share) + level * share;
  });
}

/** Draws a cell's edge, or a frame that is `beyond` it by some pixels. */
export function outline(
  context: CanvasRenderingContext2D,
  grid: Grid,
  index: number,
  style: string,
  beyond = 0,
): void {
  const [x, y] = corner(grid, index);
  const width = Math.max(1, Math.round(grid.side / 12), Math.min(beyond, 2));
  const inset = width / 2 - beyond;
  const side = grid.side - 1 - 2 * inset;
  context.lineWidth = width;
  context.strokeStyle = style;
  context.strokeRect(x + inset, y + inset, side, side);
}

function dot(context: CanvasRenderingContext2D, grid: Grid, index: number): void {
  const [x, y] = corner(grid, index);
  const inner = grid.side - 1;
  const inset = Math.max(1, Math.round(inner / 3.4));
  context.fillStyle = css(palette().ink);
  if (hasRoomForText(grid))
    context.fillRect(x + inset, y + inner * 0.78, inner - 2 * inset, inner * 0.12);
  else context.fillRect(x + inset, y + inset, inner - 2 * inset, inner - 2 * inset);
}

export function hasRoomForText(grid: Grid): boolean {
  return grid.side >= 28 * devicePixelRatio;
}

export function paintMnemonics(
  context: CanvasRenderingContext2D,
  grid: Grid,
  mnemonics: string[],
  layers: Uint8Array,
): void {
  context.font = `${Math.round(grid.side * 0.34)}px ui-monospace, monospace`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  const { ink, paper } = palette();
  mnemonics.forEach((mnemonic, index) => {
    const [x, y] = corner(grid, index);
    const at = (layer: Layer): number => layers[index * Layer.Count + layer] ?? 0;
    // A cell that is hot has come near the colour of ink.
    const isHot = Math.max(at(Layer.ExecutionHeat), at(Layer.WriteHeat)) > HOT;
    context.fillStyle = isHot ? css(paper) : css(ink, at(Layer.Owner) ? 1 : 0.25);
    context.fillText(mnemonic, x + grid.side / 2, y + grid.side / 2, grid.side - 4);
  });
}
