"use strict";
for (const button of document.querySelectorAll(".sortable th button")) {
  const heading = button.parentElement;
  const table = heading.closest("table");
  const rows = [...table.tBodies[0].rows];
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
