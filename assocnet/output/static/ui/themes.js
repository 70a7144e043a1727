// Selection, keyboard control and dragging on the board, and the second coder's keys. steps.js sends the edits.
const CHIP = ".chip input";
const ARROW_STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
let lastChip = null;
let nextFocusId = null;
let draggedWord = null;

const listSelected = () => [...document.querySelectorAll(`${CHIP}[form=move]:checked`)];
const listSiblings = (chip) => [...chip.closest(".chips").querySelectorAll("input")];
const isSaving = () => document.body.ariaBusy === "true";

function showSelection() {
  const count = listSelected().length;
  const status = document.getElementById("selection");
  if (status) status.textContent = `${count || "No"} word${count > 1 ? "s" : ""} selected`;
}

// A list of words is one stop of the Tab key.
function setTabStop(chip) {
  for (const other of listSiblings(chip)) other.tabIndex = other === chip ? 0 : -1;
}

// Only an open card lists the other themes, because all cards together would have a quadratic number of options.
function fillMergeTargets() {
  const names = [...document.querySelectorAll(".themes .card")].map((card) => card.dataset.target.slice("theme:".length));
  for (const select of document.querySelectorAll(".card details[open] select")) {
    if (select.length > 1) continue;
    const otherNames = names.filter((name) => name !== select.form.elements.theme.value);
    select.append(...otherNames.map((name) => new Option(name, name)));
  }
}

function prepareBoard() {
  fillMergeTargets();
  for (const chip of document.querySelectorAll(".chip:first-child input")) setTabStop(chip);
  if (document.activeElement.matches(CHIP)) setTabStop(document.activeElement);
  if (nextFocusId) document.getElementById(nextFocusId)?.focus({ preventScroll: true });
  lastChip = nextFocusId = null;
  showSelection();
}

function handleChipKey(event, chip) {
  const chips = listSiblings(chip);
  const index = { Home: 0, End: chips.length - 1 }[event.key] ?? chips.indexOf(chip) + ARROW_STEPS[event.key];
  if (!Number.isNaN(index)) chips[index]?.focus();
  else if (event.key === "Enter" && chip.form?.id === "move") {
    if (!listSelected().length) chip.click();
    document.getElementById("target").focus();
  } else return;
  event.preventDefault();
}

// A key that arrives while a decision is being saved would belong to a word that the coder has not seen.
function handleCodingKey(event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const button = document.querySelector(`#coding [aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (!button) return;
  event.preventDefault();
  if (!event.repeat && !isSaving()) button.click();
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) {
    const isUndo = key === "z" && !event.altKey && !target.matches("input:not([type=checkbox])");
    if (isUndo) document.getElementById("undo")?.click();
  } else if (document.getElementById("coding")) handleCodingKey(event);
  else if (key === "Escape") {
    for (const chip of listSelected()) chip.checked = false;
    showSelection();
  } else if (target.matches(CHIP)) handleChipKey(event, target);
});

document.addEventListener("focusin", ({ target }) => target.matches(CHIP) && setTabStop(target));

document.addEventListener("click", ({ target, shiftKey }) => {
  if (!target.matches(CHIP)) return;
  const chips = listSiblings(target);
  if (shiftKey && chips.includes(lastChip)) {
    const [start, end] = [lastChip, target].map((chip) => chips.indexOf(chip)).sort((a, b) => a - b);
    for (const chip of chips.slice(start, end + 1)) chip.checked = target.checked;
  }
  lastChip = target;
  showSelection();
});

// After a move, the focus returns to the word that followed the last selected one.
document.addEventListener("submit", ({ target }) => {
  if (target.id !== "move" || !lastChip) return;
  const chips = listSiblings(lastChip);
  nextFocusId = [...chips.slice(chips.indexOf(lastChip)), ...chips].find((chip) => !chip.checked)?.id;
});

document.addEventListener("dragstart", (event) => {
  draggedWord = event.target.closest?.(".chip")?.querySelector("input").value ?? null;
  if (draggedWord !== null) event.dataTransfer.setData("text/plain", draggedWord);
});

function markDropTarget(card) {
  for (const other of document.querySelectorAll("[data-target]")) other.classList.toggle("drop-target", other === card);
}

document.addEventListener("dragover", (event) => {
  const card = draggedWord === null ? null : event.target.closest?.("[data-target]");
  if (card) event.preventDefault();
  markDropTarget(card);
});

document.addEventListener("dragend", () => markDropTarget((draggedWord = null)));

// Dragging a selected word takes the whole selection along.
document.addEventListener("drop", (event) => {
  const card = event.target.closest?.("[data-target]");
  if (!card || draggedWord === null) return;
  event.preventDefault();
  const selected = listSelected().map((chip) => chip.value);
  const present = [...card.querySelectorAll(CHIP)].map((chip) => chip.value);
  const words = (selected.includes(draggedWord) ? selected : [draggedWord]).filter((word) => !present.includes(word));
  const body = new FormData();
  body.set("target", card.dataset.target);
  for (const word of words) body.append("word", word);
  if (words.length) queueEdit(document.getElementById("move").getAttribute("action"), body);
});

document.addEventListener("toggle", fillMergeTargets, { capture: true });
document.addEventListener("pagereplaced", prepareBoard);
prepareBoard();
