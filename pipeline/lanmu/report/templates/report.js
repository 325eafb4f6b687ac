"use strict";
// The confusion maps, and saving the pictures. The listeners sit on the document, so that sections can be replaced.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const controlled = (button) => byId(button.getAttribute("aria-controls"));

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

// Shows what `chosen` controls, and hides what the other buttons do.
function choose(selector, chosen, state) {
  for (const button of all(selector)) {
    button.setAttribute(state, button === chosen);
    controlled(button).hidden = button !== chosen;
  }
}

on("click", ".switch button", (button) => choose(".switch button", button, "aria-pressed"));

on("click", ".heat button", (button) => {
  choose(".heat button", button, "aria-expanded");
  const heading = controlled(button).firstElementChild;
  heading.focus({ preventScroll: true });
  heading.scrollIntoView({ block: "center" });
});

on("keydown", ".cell", (cell, event) => {
  if (event.key === "Escape") byId("at-" + cell.id).focus();
});

// A map is one stop for the Tab key, and the arrow keys move inside it.
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

on("keydown", ".heat tbody td", (cell, event) => {
  const move = MOVES[event.key];
  if (!move || event.altKey) return;
  event.preventDefault();
  const row = cell.closest("tbody").rows[cell.parentElement.sectionRowIndex + move[0]];
  const next = row?.cells[cell.cellIndex + move[1]];
  if (next?.matches("td")) (next.querySelector("button") ?? next).focus();
});

on("focusin", ".heat [tabindex]", (stop) => {
  for (const other of all('[tabindex="0"]', stop.closest("table"))) other.tabIndex = -1;
  stop.tabIndex = 0;
});

// A browser does not scroll to what it thinks is in view, even if the bar at the bottom covers it.
on("focusin", "main *", (element) => {
  const bar = document.querySelector(".bar:not([hidden])");
  if (!bar || bar.contains(element) || !element.matches(":focus-visible")) return;
  if (element.getBoundingClientRect().bottom > bar.getBoundingClientRect().top) {
    element.scrollIntoView({ block: "center" });
  }
});

const PNG_SCALE = 3;

async function toPng(text) {
  const image = new Image();
  image.src = "data:image/svg+xml," + encodeURIComponent(text);
  await image.decode();
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [image.width * PNG_SCALE, image.height * PNG_SCALE];
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

on("click", ".save button", async (button) => {
  const { format } = button.dataset;
  const picture = button.parentElement.querySelector("template").content.firstElementChild;
  const text = new XMLSerializer().serializeToString(picture);
  const file = format === "png" ? await toPng(text) : new Blob([text], { type: "image/svg+xml" });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = `${button.parentElement.dataset.name}.${format}`;
  link.click();
});

window.addEventListener("beforeprint", () => all("details").forEach((part) => (part.open = true)));
