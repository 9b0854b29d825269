/** The maps of all memories, with their zoom, their cursor and their tooltip. */

import type { Course } from "../../generated/ferromars_web";
import { byId, element, onClick } from "../dom";
import type { Frame, Playback } from "../playback";
import { capitalised } from "../words";
import { MemoryMap } from "./memory-map";
import { drawNetwork, headingOf } from "./network";

const ZOOM_STEP = 1.6;

export class Core {
  private maps: MemoryMap[] = [];
  private sizes = "";
  private zoom = 1;
  private hover: { map: MemoryMap; event: PointerEvent } | null = null;

  constructor(private readonly playback: Playback) {
    playback.loaded.listen((course) => this.build(course));
    playback.drawn.listen((frame) => this.draw(frame));
    playback.arrived.listen(({ view }) => this.maps[view.space]?.reveal(view.cursor.address));
    new ResizeObserver(() => playback.redraw()).observe(byId("maps"));
    onClick("zoom-in", () => this.zoomBy(ZOOM_STEP));
    onClick("zoom-out", () => this.zoomBy(1 / ZOOM_STEP));
  }

  private zoomBy(factor: number): void {
    if (factor > 1 && this.maps.every((map) => map.isFullyZoomed)) return;
    this.zoom = Math.max(1, this.zoom * factor);
    const frame = this.playback.frame;
    this.draw(frame);
    if (frame) this.maps[frame.view.space]?.reveal(frame.view.cursor.address);
  }

  private build({ sizes }: Course): void {
    if (String(sizes) === this.sizes) return;
    this.sizes = String(sizes);
    this.zoom = 1;
    this.hover = null;
    this.maps = sizes.map((size, space) => new MemoryMap(space, size));
    const figures = this.maps.map((map) =>
      element("div", { className: "map" }, map.heading, map.scroller),
    );
    byId("maps").replaceChildren(...figures);
    const across = sizes.length === 3 ? 3 : Math.ceil(Math.sqrt(sizes.length));
    byId("maps").style.setProperty("--across", String(across));
    this.maps.forEach((map) => this.listenTo(map));
  }

  private listenTo(map: MemoryMap): void {
    const { scroller, space } = map;
    const { playback } = this;
    const hover = (event: PointerEvent | null): void => {
      this.hover = event && { map, event };
      playback.redraw();
    };
    scroller.addEventListener("scroll", () => playback.redraw());
    scroller.addEventListener("pointermove", hover);
    scroller.addEventListener("pointerdown", hover);
    // A finger leaves as soon as it has tapped, and its tooltip should stay.
    scroller.addEventListener(
      "pointerleave",
      (event) => event.pointerType === "touch" || hover(null),
    );
    scroller.addEventListener("pointercancel", () => hover(null));
    scroller.addEventListener("blur", () => hover(null));
    scroller.addEventListener("click", (event) => {
      const address = map.addressAt(event);
      if (address !== null) playback.look({ point: { space, address } });
    });
    scroller.addEventListener("keydown", (event) => {
      const command = map.commandFor(event.key);
      if (!command) return;
      event.preventDefault();
      playback.look(
        playback.frame?.view.space === space ? command : { point: { space, address: 0 } },
      );
    });
    scroller.addEventListener(
      "wheel",
      (event) => {
        if (!event.ctrlKey) return;
        event.preventDefault();
        this.zoomBy(event.deltaY < 0 ? 1.15 : 1 / 1.15);
      },
      { passive: false },
    );
  }

  private draw(frame: Frame | null): void {
    byId("battle").classList.toggle("empty", !frame);
    drawNetwork(frame?.view.network ?? []);
    if (!frame) return;
    // A trail lasts for about a third of a second, or for the last few steps.
    const memory = this.playback.direction === 0 ? 40 : Math.max(12, this.playback.speed / 3);
    for (const map of this.maps) {
      map.heading.replaceChildren(...headingOf(map.space, frame.view.network));
      map.draw(frame, this.zoom, memory);
    }
    this.drawTooltip(frame);
  }

  private drawTooltip({ session }: Frame): void {
    const tooltip = byId("tooltip");
    const address = this.hover?.map.addressAt(this.hover.event) ?? null;
    tooltip.hidden = address === null;
    if (!this.hover || address === null) return;
    const cell = session.cell(this.hover.map.space, address);
    tooltip.replaceChildren(
      element("code", {}, `${cell.name}  ${cell.code}`),
      element("p", {}, cell.meaning),
      element("p", { className: "quiet" }, `${capitalised(cell.provenance)}.`),
    );
    const GAP = 16;
    const { clientX, clientY } = this.hover.event;
    const left = Math.min(clientX + GAP, innerWidth - tooltip.offsetWidth - GAP);
    tooltip.style.translate = `${Math.max(0, left)}px ${clientY + GAP}px`;
  }
}
