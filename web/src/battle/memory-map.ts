/** One memory as rows of cells. Zoomed in, it scrolls, and draws only the rows that are in view. */

import type { Command } from "../../generated/ferromars_web";
import { element, fitCanvas } from "../dom";
import type { Frame } from "../playback";
import { css, palette } from "../theme";
import { type Grid, hasRoomForText, outline, paintCells, paintMnemonics } from "./paint";

export const LARGEST_SIDE = 48;

export class MemoryMap {
  readonly canvas = element("canvas");
  readonly heading = element("div", { className: "map-heading" });
  readonly scroller: HTMLElement;
  private readonly sheet = element("div", { className: "sheet" }, this.canvas);
  /** Where address 0 would be, were it in view. */
  private grid: Grid = { side: 1, columns: 1, left: 0, top: 0 };

  constructor(
    readonly space: number,
    private readonly size: number,
  ) {
    this.scroller = element(
      "div",
      { className: "scroller", tabIndex: 0, role: "application" },
      this.sheet,
    );
    this.scroller.ariaLabel = `Memory ${space}. The arrow keys move the cursor.`;
  }

  get isFullyZoomed(): boolean {
    return this.grid.side >= LARGEST_SIDE * devicePixelRatio;
  }

  addressAt({ clientX, clientY }: MouseEvent): number | null {
    const { side, columns, left, top } = this.grid;
    const box = this.canvas.getBoundingClientRect();
    const column = Math.floor(((clientX - box.left) * devicePixelRatio - left) / side);
    const row = Math.floor(((clientY - box.top) * devicePixelRatio - top) / side);
    const address = row * columns + column;
    return column >= 0 && column < columns && row >= 0 && address < this.size ? address : null;
  }

  commandFor(key: string): Command | null {
    const { columns } = this.grid;
    const moves: Record<string, number> = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -columns,
      ArrowDown: columns,
    };
    const move = moves[key];
    return move === undefined ? null : { move };
  }

  /** Scrolls a cell into view, if it is not. */
  reveal(address: number): void {
    const side = this.grid.side / devicePixelRatio;
    const y = Math.floor(address / this.grid.columns) * side;
    const { scrollTop, clientHeight } = this.scroller;
    if (y < scrollTop || y + side > scrollTop + clientHeight)
      this.scroller.scrollTop = y - clientHeight / 2;
  }

  /** What has happened stays bright for `memory` cycles. */
  draw({ session, view }: Frame, zoom: number, memory: number): void {
    this.canvas.style.height = `${this.scroller.clientHeight}px`;
    const context = fitCanvas(this.canvas);
    this.layOut(zoom);
    const { side, columns, top } = this.grid;
    const firstRow = Math.max(0, Math.floor(-top / side));
    const first = firstRow * columns;
    const count = Math.min((Math.ceil(this.canvas.height / side) + 1) * columns, this.size - first);
    if (count <= 0) return;

    const visible = { ...this.grid, top: top + firstRow * side };
    const layers = session.layers(this.space, first, count, memory);
    paintCells(context, visible, layers);
    if (hasRoomForText(visible))
      paintMnemonics(context, visible, session.mnemonics(this.space, first, count), layers);
    if (view.space === this.space) {
      outline(context, this.grid, view.cursor.address, css(palette().paper), 2);
      outline(context, this.grid, view.cursor.address, css(palette().ink), 4);
    }
  }

  private layOut(zoom: number): void {
    const { width, height } = this.canvas;
    const columnsOf = (side: number): number => Math.max(1, Math.floor(width / side));
    const heightOf = (side: number): number => Math.ceil(this.size / columnsOf(side)) * side;
    const largest = Math.ceil(LARGEST_SIDE * devicePixelRatio);
    let fitting = largest;
    while (fitting > 1 && heightOf(fitting) > height) fitting--;

    const side = Math.min(Math.round(fitting * zoom), largest);
    const columns = columnsOf(side);
    const spare = Math.max(0, height - heightOf(side));
    this.sheet.style.height = spare > 0 ? "100%" : `${heightOf(side) / devicePixelRatio}px`;
    const top = Math.round(spare / 2 - this.scroller.scrollTop * devicePixelRatio);
    this.grid = { side, columns, left: Math.floor((width - columns * side) / 2), top };
  }
}
