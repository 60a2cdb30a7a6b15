"use strict";

const board = document.getElementById("leaderboard");
const headers = [...board.tHead.rows[0].cells];

function sortBy(column) {
  const direction = headers[column].getAttribute("aria-sort") === "ascending" ? -1 : 1;
  headers.forEach((header) => header.removeAttribute("aria-sort"));
  headers[column].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const rows = [...board.tBodies[0].rows].sort((first, second) => {
    const [a, b] = [first.cells[column], second.cells[column]];
    if (a.dataset.value === undefined) return direction * a.textContent.localeCompare(b.textContent);
    const [x, y] = [Number(a.dataset.value), Number(b.dataset.value)];
    return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : direction * (x - y);
  });
  board.tBodies[0].append(...rows);
}
headers.forEach((header, column) => header.addEventListener("click", () => sortBy(column)));

const steps = JSON.parse(document.getElementById("steps").textContent);
const slider = document.getElementById("ratio");

function fill(selector, texts) {
  document.querySelectorAll(selector).forEach((cell, index) => (cell.textContent = texts[index]));
}

slider?.addEventListener("input", () => {
  const step = steps[slider.value];
  slider.setAttribute("aria-valuetext", step.ratio);
  fill("#ratio-now", [step.ratio]);
  fill("#what-if tbody td", step.rows.flat());
  fill("#what-if-matrix caption", [step.leader]);
  fill("#what-if-matrix tbody b", step.cells);
});
