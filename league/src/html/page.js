"use strict";
const table = document.getElementById("standings");
const rows = [...table.tBodies[0].rows];
const canvas = document.getElementById("map");
const names = rows.slice(0, Number(canvas.dataset.rows)).map((row) => row.cells[1].textContent);
const listed = document.getElementById("opponents");
const opponents = listed ? [...listed.children].map((item) => item.textContent) : names;

for (const button of table.querySelectorAll("th button")) {
  const heading = button.parentElement;
  const isNumber = heading.classList.contains("number");
  button.onclick = () => {
    const startsHigh = isNumber && heading.cellIndex > 0;
    const was = heading.getAttribute("aria-sort");
    const descends = was ? was === "ascending" : startsHigh;
    table.querySelectorAll("th").forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
    const text = (row) => row.cells[heading.cellIndex].textContent;
    const order = (a, b) => (isNumber ? text(a) - text(b) : text(a).localeCompare(text(b)));
    table.tBodies[0].append(...[...rows].sort((a, b) => (descends ? order(b, a) : order(a, b))));
  };
}

document.getElementById("filter").oninput = (event) => {
  const wanted = event.target.value.toLowerCase();
  rows.forEach((row) => (row.hidden = !row.textContent.toLowerCase().includes(wanted)));
};

const cells = canvas.dataset.cells;
const side = Math.max(1, Math.min(28, Math.floor(1000 / Math.max(opponents.length, 1))));
const margin = side >= 11 ? 150 : 0;

// The percentages of one match's wins, ties and losses, or null if there was no match.
function match(row, column) {
  const at = 4 * (row * opponents.length + column);
  const [wins, ties] = [at, at + 2].map((start) => parseInt(cells.slice(start, start + 2), 16) / 2);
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
names.forEach((_, row) =>
  opponents.forEach((_, column) => pixels.data.set(colour(match(row, column)), 4 * (row * opponents.length + column))),
);
picture.getContext("2d").putImageData(pixels, 0, 0);

function draw(chosen) {
  [canvas.width, canvas.height] = [margin + side * picture.width, margin + side * picture.height];
  const pen = canvas.getContext("2d");
  pen.imageSmoothingEnabled = false;
  pen.drawImage(picture, margin, margin, side * picture.width, side * picture.height);
  if (chosen >= 0) pen.strokeRect(margin - 0.5, margin + side * chosen - 1.5, side * picture.width + 1, side + 3);
  if (!margin) return;
  [pen.font, pen.textBaseline, pen.textAlign] = [`${Math.min(13, side - 1)}px system-ui, sans-serif`, "middle", "right"];
  names.forEach((name, row) => pen.fillText(name.slice(0, 22), margin - 5, margin + side * (row + 0.5), margin - 5));
  pen.rotate(-Math.PI / 2);
  pen.textAlign = "left";
  opponents.forEach((name, column) => pen.fillText(name.slice(0, 22), 5 - margin, margin + side * (column + 0.5), margin - 5));
}
draw(-1);

rows.forEach((row, index) => {
  row.onclick = () => {
    rows.forEach((other) => other.classList.toggle("chosen", other === row));
    draw(index);
  };
});

canvas.onpointermove = (event) => {
  const scale = canvas.width / canvas.clientWidth;
  const [column, row] = [event.offsetX, event.offsetY].map((at) => Math.floor((at * scale - margin) / side));
  const result = row in names && column in opponents && match(row, column);
  if (!result) return;
  document.getElementById("readout").textContent =
    `${names[row]} against ${opponents[column]}: wins ${result[0]}%, ties ${result[1]}%, loses ${result[2]}%`;
};
