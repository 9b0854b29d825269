"use strict";
const table = document.getElementById("standings");
const rows = [...table.tBodies[0].rows];
const canvas = document.getElementById("map");
const names = rows.slice(0, Number(canvas.dataset.rows)).map((row) => row.dataset.label);
const listed = document.getElementById("opponents");
const opponents = listed ? [...listed.children].map((item) => item.textContent) : names;

document.getElementById("filter").oninput = (event) => {
  const wanted = event.target.value.toLowerCase();
  rows.forEach((row) => (row.hidden = !row.textContent.toLowerCase().includes(wanted)));
};

const cells = canvas.dataset.cells;

// The percentages of one match's wins, ties and losses, or null if there was no match.
function match(row, column) {
  const at = 4 * (row * opponents.length + column);
  return decode(cells.slice(at, at + 4));
}

function decode(cell) {
  const [wins, ties] = [0, 2].map((start) => parseInt(cell.slice(start, start + 2), 16) / 2);
  return wins > 100 ? null : [wins, ties, Math.max(0, 100 - wins - ties)];
}

function colour(result) {
  if (!result) return [120, 126, 136, 255];
  const lead = (result[0] - result[2]) / 100;
  const full = lead > 0 ? [33, 102, 172] : [178, 24, 43];
  return [...full.map((part) => 244 + (part - 244) * Math.abs(lead)), 255];
}

// One pixel for each match, which is then scaled up: far quicker than a million rectangles.
const picture = document.createElement("canvas");
[picture.width, picture.height] = [Math.max(opponents.length, 1), Math.max(names.length, 1)];
const pixels = new ImageData(picture.width, picture.height);
// Millions of matches have only a few thousand results between them.
const colours = new Map();
for (let at = 0; at < 4 * names.length * opponents.length; at += 4) {
  const cell = cells.slice(at, at + 4);
  if (!colours.has(cell)) colours.set(cell, Uint8ClampedArray.from(colour(decode(cell))));
  pixels.data.set(colours.get(cell), at);
}
picture.getContext("2d").putImageData(pixels, 0, 0);

// The canvas is only as large as the window that scrolls over the map, so its labels stay in sight.
const view = document.getElementById("window");
const extent = document.getElementById("extent");
const zoom = document.getElementById("zoom");
const LABEL_HEIGHT = 13;
let side, margin;
let chosen = -1;

function layOut() {
  margin = Math.min(150, Math.floor(view.clientWidth / 4));
  const fitting = Math.min(28, (view.offsetWidth - margin - 16) / picture.width);
  zoom.hidden = fitting >= LABEL_HEIGHT;
  side = zoom.control.checked ? Math.max(fitting, LABEL_HEIGHT) : fitting;
  extent.style.width = `${Math.ceil(margin + side * picture.width)}px`;
  extent.style.height = `${Math.ceil(margin + Math.max(rowHeight() * picture.height, LABEL_HEIGHT))}px`;
  draw();
}

// A few candidates against many opponents still get a label each.
function rowHeight() {
  return listed ? Math.max(side, LABEL_HEIGHT) : side;
}

// A label is a player and then a warrior, so it is cut in the middle.
function shortened(text, length) {
  const start = Math.floor(length / 2) - 1;
  return text.length > length ? `${text.slice(0, start)}…${text.slice(start + 1 - length)}` : text;
}

// Calls `write` for as many of the labels in sight as there is room for, with how far along each is.
function label(texts, step, scrolled, length, write) {
  const every = Math.ceil(LABEL_HEIGHT / step - 1e-9);
  for (let index = 0; index < texts.length; index += every) {
    const along = margin + step * (index + every / 2) - scrolled;
    const isInSight = along > margin && along + LABEL_HEIGHT / 2 <= length + 1;
    if (isInSight) write(shortened(texts[index], Math.floor(margin / 6)), along);
  }
}

function draw() {
  const width = Math.min(view.clientWidth, extent.offsetWidth);
  const height = Math.min(Math.floor(0.85 * innerHeight) - 16, extent.offsetHeight);
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  canvas.style.width = `${width}px`;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.imageSmoothingEnabled = side < 1;
  const left = margin - view.scrollLeft;
  const top = margin - view.scrollTop;
  pen.drawImage(picture, left, top, side * picture.width, rowHeight() * picture.height);
  if (chosen >= 0)
    pen.strokeRect(left, top + rowHeight() * chosen - 1, side * picture.width, rowHeight() + 2);
  pen.clearRect(0, 0, margin, height);
  pen.clearRect(0, 0, width, margin);

  pen.font = `${LABEL_HEIGHT - 1}px system-ui, sans-serif`;
  pen.textBaseline = "middle";
  pen.textAlign = "right";
  label(names, rowHeight(), view.scrollTop, height, (text, y) =>
    pen.fillText(text, margin - 5, y, margin - 5),
  );
  pen.rotate(-Math.PI / 2);
  pen.textAlign = "left";
  label(opponents, side, view.scrollLeft, width, (text, x) =>
    pen.fillText(text, 5 - margin, x, margin - 5),
  );
}

view.onscroll = draw;
zoom.onchange = layOut;
addEventListener("resize", layOut);
layOut();

rows.forEach((row, index) => {
  row.onclick = () => {
    rows.forEach((other) => other.classList.toggle("chosen", other === row));
    chosen = index;
    view.scrollTop = rowHeight() * index - view.clientHeight / 3;
    draw();
  };
});

canvas.onpointermove = canvas.onpointerdown = (event) => {
  if (Math.min(event.offsetX, event.offsetY) < margin) return;
  const column = Math.floor((event.offsetX - margin + view.scrollLeft) / side);
  const row = Math.floor((event.offsetY - margin + view.scrollTop) / rowHeight());
  const result = row in names && column in opponents && match(row, column);
  if (!result) return;
  document.getElementById("readout").textContent =
    `${names[row]} against ${opponents[column]}: wins ${result[0]}%, ties ${result[1]}%, loses ${result[2]}%`;
};
