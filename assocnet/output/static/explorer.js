// Completion, controls that submit their form on change, stacked tables, and the messages of figures.
// Every view also works without this script.
const FOCUS_KEY = "focused-control";
const SLIDER_STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -5, PageUp: 5 };

const listControls = () => [...document.querySelectorAll(".controls :is(input, select, button)")];
const getControlKey = (control) => `${location.pathname} ${control.name}`;

// A slider's `data-levels` lists its valid values in ascending order, and they need not be evenly spaced.
function moveSlider(slider, stepCount) {
  const levels = JSON.parse(slider.dataset.levels);
  const distances = levels.map((level) => Math.abs(level - slider.value));
  const index = distances.indexOf(Math.min(...distances)) + stepCount;
  slider.value = levels[Math.max(0, Math.min(index, levels.length - 1))];
  slider.form.querySelector("output").value = slider.value;
}

async function completeWord(input) {
  const start = input.value;
  const response = await fetch("/complete?" + new URLSearchParams({ start, list: input.list.id }));
  const words = response.ok ? await response.json() : [];
  if (start === input.value) input.list.replaceChildren(...words.map((word) => new Option("", word)));
}

// The fields inside `data-after="NAME"` depend on the control NAME, so a change of it omits their values.
function submitControl(control) {
  for (const field of listControls()) field.disabled ||= !!field.closest(`[data-after~="${control.name}"]`);
  control.form.requestSubmit();
}

// A table that is wider than its container gets a block of labelled cells for each row, so that nothing is cut off.
function fitTables() {
  const containers = [...document.querySelectorAll(".fit")];
  for (const container of containers) container.classList.remove("stacked");
  const overflowing = containers.filter((container) => container.scrollWidth > container.clientWidth);
  for (const container of overflowing) container.classList.add("stacked");
}

// The message says why a figure can't be drawn, or which font it lacks.
async function showFigureMessage(image) {
  const figure = image.closest("figure");
  const url = new URL(image.currentSrc || image.src);
  url.searchParams.set("format", "txt");
  const isMissing = !image.naturalWidth;
  for (const part of figure.querySelectorAll("picture, figcaption")) part.hidden = isMissing;
  const text = await fetch(url).then((response) => (response.ok ? response.text() : ""), () => "");
  const message = figure.querySelector(".message");
  message.textContent = text || (isMissing ? "The figure could not be loaded. Reload the page." : "");
  message.hidden = !message.textContent;
}

function prepareResults() {
  for (const image of document.querySelectorAll(".figure img")) {
    for (const type of ["load", "error"]) image.addEventListener(type, () => showFigureMessage(image));
    if (image.complete && image.currentSrc) showFigureMessage(image);
  }
  fitTables();
}

prepareResults();
document.addEventListener("pagereplaced", prepareResults);

let fittedWidth = innerWidth; // a phone also sends `resize` when its address bar slides away
window.addEventListener("resize", () => {
  if (innerWidth !== fittedWidth) fitTables();
  fittedWidth = innerWidth;
});

document.addEventListener("input", ({ target }) => {
  if (target.dataset.levels) moveSlider(target, 0);
  else if (target.list?.hasAttribute("data-complete")) completeWord(target);
});

document.addEventListener("change", ({ target }) => {
  if ("submit" in target.dataset) submitControl(target);
  else if (target.closest(".unfold")) fitTables();
});

document.addEventListener("keydown", (event) => {
  if (!event.target.dataset.levels || !(event.key in SLIDER_STEPS) || event.altKey || event.metaKey) return;
  event.preventDefault();
  moveSlider(event.target, SLIDER_STEPS[event.key]);
  submitControl(event.target);
});

document.addEventListener("submit", () => {
  if (listControls().includes(document.activeElement)) {
    sessionStorage.setItem(FOCUS_KEY, getControlKey(document.activeElement));
  }
});

// After Back, a browser restores the edited values above the results of the submitted ones, unless this prevents it.
for (const form of document.forms) form.autocomplete = "off";
window.addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  for (const form of document.forms) form.reset();
  for (const control of listControls()) control.disabled = false;
});

listControls().find((control) => getControlKey(control) === sessionStorage.getItem(FOCUS_KEY))?.focus();
sessionStorage.removeItem(FOCUS_KEY);

// A form with `data-draft` has no results that its fields could contradict, so Back restores what was typed into it.
for (const form of document.querySelectorAll("form[data-draft]")) {
  const inputs = [...form.querySelectorAll("input:not([type=hidden])")];
  form.addEventListener("change", () => history.replaceState(inputs.map((input) => input.value), ""));
  window.addEventListener("pageshow", () => history.state?.forEach((value, index) => (inputs[index].value = value)));
}
