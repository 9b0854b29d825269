/** The players, the cells around the cursor, the registers and the breakpoints. */

import type { Command, Course, Register, Row, View } from "../../generated/ferromars_web";
import { badge, byId, element, letter, onClick, setPressed, setText } from "../dom";
import type { Playback } from "../playback";
import { capitalised, counted, forThePage } from "../words";

export function setUpInspector(playback: Playback): void {
  const switches: Record<string, Command> = {
    "break-here": "breakHere",
    "break-write": "breakOnWrite",
    "break-death": "breakOnDeath",
    "break-marks": "heedMarks",
    "break-clear": "clearBreakpoints",
  };
  for (const [id, command] of Object.entries(switches))
    onClick(id, () => playback.changeStops(command));
  onClick("follow-process", () => playback.adjust("followProcess"));
  followTaps(playback);
  for (const id of ["radix", "all-registers"])
    byId(id).addEventListener("change", () => playback.redraw());

  const locator = byId<HTMLInputElement>("locate");
  locator.addEventListener("keydown", ({ key, shiftKey }) => {
    const target = locator.value.trim();
    if (key !== "Enter" || !target) return;
    if (shiftKey) playback.changeStops({ breakAt: target });
    else playback.look({ locate: target });
  });

  playback.loaded.listen((course) => buildPlayers(course, playback));
  playback.drawn.listen((frame) => {
    byId("inspect").classList.toggle("empty", !frame);
    if (!frame || byId("inspect").hidden) return;
    const { view } = frame;
    showPlayers(view);
    showListing(view);
    showRegisters(view);
    showBuffers(view);
    showState(view);
    setPressed("break-here", view.cursor.isGuarded);
    setPressed("break-write", view.cursor.isWatched);
    setPressed("break-death", view.breaksOnDeath);
    setPressed("break-marks", view.heedsMarks);
  });
}

/**
 * Rows do not outlast a frame, so they get no clicks. A finger that scrolls is cancelled before it is
 * lifted, and so moves nothing.
 */
function followTaps(playback: Playback): void {
  const listing = byId("listing");
  let pressed: string | undefined;
  listing.addEventListener("pointerdown", ({ target, pointerId }) => {
    pressed = (target as Element).closest("tr")?.dataset.address;
    listing.setPointerCapture(pointerId);
  });
  listing.addEventListener("pointercancel", () => (pressed = undefined));
  listing.addEventListener("pointerup", () => {
    const space = playback.frame?.view.space ?? 0;
    if (pressed) playback.look({ point: { space, address: Number(pressed) } });
    pressed = undefined;
  });
}

/** The buttons outlast frames, so that they can keep the focus. */
function buildPlayers(course: Course, playback: Playback): void {
  const buttons = course.processes.map((_, seat) =>
    element(
      "button",
      {
        id: `player-${seat}`,
        className: "player",
        onclick: () => playback.look({ followPlayer: seat }),
      },
      badge(seat),
      element("b", { id: `name-${seat}` }),
      element("span", { id: `counts-${seat}`, className: "quiet" }),
    ),
  );
  byId("players").replaceChildren(...buttons);
}

function showPlayers({ players, seat: chosen }: View): void {
  players.forEach(({ name, isAlive, processes, cells }, seat) => {
    setPressed(`player-${seat}`, seat === chosen);
    setText(`name-${seat}`, name);
    const life = isAlive ? counted(processes, "process") : "dead";
    setText(`counts-${seat}`, `${life} · ${counted(cells, "cell")}`);
  });
}

function showListing(view: View): void {
  const { cursor, following } = view;
  const titles: Record<string, string> = {
    nothing: `Cell ${cursor.name}`,
    player: `Following ${letter(view.seat)}`,
  };
  setText(
    "listing-title",
    titles[following] ?? `Following ${letter(view.seat)}'s process ${following}`,
  );
  const rows = view.listing.map((row) => {
    const { address } = row.cell;
    const made = listingRow(row);
    made.classList.toggle("cursor", address === cursor.address);
    made.dataset.address = String(address);
    return made;
  });
  byId("listing").replaceChildren(...rows);
  setText("cell-meaning", cursor.meaning);
  const origin = cursor.source
    ? ` It is from line ${cursor.source[1]} of ${letter(cursor.source[0])}.`
    : "";
  const bits = cursor.word === null ? "" : ` Its bits are ${hex(cursor.word)}.`;
  setText("cell-history", `${capitalised(cursor.provenance)}.${origin}${bits}`);
}

function listingRow({ cell, processes, isNext }: Row): HTMLTableRowElement {
  const waiting = processes.flatMap((count, seat) => {
    if (count === 0) return [];
    return count === 1 ? [badge(seat)] : [badge(seat), `×${count}`];
  });
  const stop = (cell.isGuarded && "●") || (cell.isWatched && "○") || "";
  return element(
    "tr",
    { className: cell.owner === null ? "unowned" : `seat-${cell.owner}` },
    element("td", { className: "stop" }, stop),
    element("td", { className: "address" }, String(cell.address)),
    element("td", { className: "label" }, cell.label ?? ""),
    element("td", { className: "code" }, cell.code),
    element("td", { className: "waiting" }, isNext ? "next " : "", ...waiting),
  );
}

function hex(value: number): string {
  return `0x${value.toString(16).padStart(8, "0")}`;
}

function showRegisters({ registers, network }: View): void {
  byId("register-group").hidden = !registers;
  if (!registers) return;
  const socket = registers.socket === null ? "" : `, connected to RVM ${registers.socket}`;
  const home = network.length > 0 ? ` on RVM ${registers.space}` : "";
  setText("register-title", `Process ${registers.pid} at ${registers.pc}${home}${socket}`);
  const radix = byId<HTMLSelectElement>("radix").value;
  const valueOf = ({ value, code }: Register): string =>
    ({ hex: hex(value), code })[radix] ?? String(value | 0);
  const showsAll = byId<HTMLInputElement>("all-registers").checked;
  const shown = registers.values.filter((register) => showsAll || register.isInUse);
  const cells = shown.map((register) =>
    element(
      "div",
      { className: register.isFresh ? "fresh" : "" },
      element("span", { className: "quiet" }, register.name),
      element("span", {}, valueOf(register)),
    ),
  );
  byId("registers").className = `registers ${radix}`;
  byId("registers").replaceChildren(...cells);
}

/** Each has one line whatever it holds, so that what is below does not jump. */
function showBuffers({ network }: View): void {
  const entries = network.flatMap(({ words }, space) => {
    const waiting = words.map(
      ([sender, address, code]) => `${letter(sender)}→${address} [${code}]`,
    );
    return [element("dt", {}, `Buffer ${space}`), element("dd", {}, waiting.join(" ") || "empty")];
  });
  byId("buffers").hidden = network.length === 0;
  byId("buffers").replaceChildren(...entries);
}

/** The chosen player's queue and p-space. */
function showState({ players, seat, death }: View): void {
  const player = players[seat];
  if (!player) return;
  setText("state-title", `${letter(seat)}'s state`);
  setText("death", forThePage(death ?? ""));
  const more = player.processes > player.queue.length ? ["…"] : [];
  const lists: [string, string[]][] = [
    ["Queue", [...player.queue, ...more]],
    ["P-space", player.pspace.map(([cell, value]) => `${cell}=${value}`)],
  ];
  const entries = lists
    .filter(([, items]) => items.length > 0)
    .flatMap(([name, items]) => [element("dt", {}, name), element("dd", {}, items.join(" "))]);
  byId("state").replaceChildren(...entries);
}
