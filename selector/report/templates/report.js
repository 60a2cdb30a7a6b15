"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function fill(cells, texts) {
  cells.forEach((cell, index) => (cell.textContent = texts[index]));
}

function makeSortable(board) {
  const headers = [...board.tHead.rows[0].cells];
  headers.forEach((header, column) =>
    header.addEventListener("click", () => {
      const direction = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headers.forEach((each) => each.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      const rows = [...board.tBodies[0].rows].sort((first, second) => {
        const [a, b] = [first.cells[column], second.cells[column]];
        if (a.dataset.value === undefined) return direction * a.textContent.localeCompare(b.textContent);
        const [x, y] = [Number(a.dataset.value), Number(b.dataset.value)];
        return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : direction * (x - y);
      });
      board.tBodies[0].append(...rows);
    }),
  );
}

function connectSlider(panel) {
  const steps = JSON.parse(panel.dataset.steps);
  const slider = panel.querySelector("input");
  slider.addEventListener("input", () => {
    const step = steps[slider.value];
    slider.setAttribute("aria-valuetext", step.value);
    all("[data-shows]", panel).forEach((each) => (each.textContent = step[each.dataset.shows]));
    fill(all(".matrix b", panel), step.cells);
  });
}

function connectPair(panel) {
  const candidates = JSON.parse(panel.dataset.candidates);
  const choices = all("select", panel);
  function show() {
    const [first, second] = choices.map((choice) => candidates[choice.selectedIndex]);
    [first, second].forEach((candidate, side) => {
      fill(all(`.plain tbody td:nth-of-type(${side + 1})`, panel), candidate.figures);
      fill(all(`.side:nth-child(${side + 1}) :is(h4, .matrix b)`, panel), [candidate.name, ...candidate.cells]);
    });
    const gap = first.gaps[choices[1].selectedIndex];
    panel.querySelector("#gap").textContent = gap && `Against ${first.name}, ${second.name} ${gap}.`;
  }
  choices.forEach((choice) => choice.addEventListener("change", show));
  show();
}

// A line is {name, points}, and a point is [x, y, text].
function connectChart(figure) {
  const lines = JSON.parse(figure.dataset.points);
  const chart = figure.querySelector("svg");
  const cursor = figure.querySelector(".cursor");
  let line = 0;
  let at = -1;
  function show() {
    const [x, y, text] = lines[line].points[at];
    Object.entries({ cx: x, cy: y, r: 5 }).forEach(([name, value]) => cursor.setAttribute(name, value));
    figure.querySelector("output").textContent = `${lines[line].name}: ${text}`;
  }
  function goNear(x, y, among) {
    let least = Infinity;
    among.forEach((each) =>
      lines[each].points.forEach((point, index) => {
        const distance = Math.hypot(point[0] - x, point[1] - y);
        if (distance < least) [least, line, at] = [distance, each, index];
      }),
    );
    show();
  }
  if (!lines.length) return;
  chart.addEventListener("pointermove", (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(chart.getScreenCTM().inverse());
    goNear(x, y, [...lines.keys()]);
  });
  chart.addEventListener("keydown", (event) => {
    const last = lines[line].points.length - 1;
    const along = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
    const across = { ArrowUp: lines.length - 1, ArrowDown: 1 }[event.key];
    if (along === undefined && across === undefined) return;
    event.preventDefault();
    at = Math.min(Math.max(along ?? at, 0), last);
    if (along === undefined) goNear(...lines[line].points[at].slice(0, 2), [(line + across) % lines.length]);
    else show();
  });
}

all("#leaderboard").forEach(makeSortable);
all(".slider").forEach(connectSlider);
all("#pair").forEach(connectPair);
all("figure").forEach(connectChart);
