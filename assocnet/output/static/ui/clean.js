// The keys of the page Spellings. A decision hides its row at once, and steps.js sends the decisions in order.
(() => {
  const pendingWords = new Map(); // the latest unsaved decision on each word
  const undoStack = [];
  let currentWord = null;
  let waitingKeys = []; // typed after the last visible row was decided, and before the next rows arrived
  let dialog = null;

  const getList = () => document.getElementById("suggestions");
  const listRows = () => [...(getList()?.children ?? [])].filter((row) => !row.hidden);
  const getCurrentRow = () => listRows().find((row) => row.dataset.word === currentWord) ?? listRows()[0];

  function updateRows(movesFocus) {
    for (const row of getList()?.children ?? []) {
      row.hidden = pendingWords.has(row.dataset.word) && pendingWords.get(row.dataset.word).action !== "undo";
    }
    const currentRow = getCurrentRow();
    for (const row of getList()?.children ?? []) row.ariaCurrent = row === currentRow ? "true" : null;
    if (!dialog?.open && (movesFocus || document.activeElement === document.body)) currentRow?.focus();
  }

  function selectRow(row) {
    currentWord = row?.dataset.word ?? null;
    updateRows(true);
  }

  async function sendDecision(url, decision) {
    const body = new FormData();
    for (const [name, value] of Object.entries(decision)) body.set(name, value);
    pendingWords.set(decision.word, decision);
    const isSaved = await queueEdit(url, body);
    if (pendingWords.get(decision.word) === decision) pendingWords.delete(decision.word);
    if (!isSaved) {
      waitingKeys = [];
      undoStack.length = 0;
    }
    updateRows(false);
    for (const key of waitingKeys.splice(0)) handleKey(key);
  }

  function decideWord(word, action, correction = "") {
    const rows = listRows();
    const index = rows.findIndex((row) => row.dataset.word === word);
    undoStack.push(word);
    sendDecision(getList().dataset.url, { word, action, correction });
    selectRow(rows[index + 1]);
  }

  function undoDecision() {
    const savedWords = [...document.querySelectorAll("#decisions > li")].map((row) => row.dataset.word);
    const word = undoStack.pop() ?? savedWords.find((item) => !pendingWords.has(item));
    if (word === undefined) return;
    sendDecision(getList().dataset.url, { word, action: "undo" });
    currentWord = word;
    updateRows(true);
  }

  // The dialog is outside `main`, so that the answer to an earlier decision does not replace what is being typed.
  function askForCorrection({ word, correction }) {
    const create = (name, properties) => Object.assign(document.createElement(name), properties);
    const input = create("input", { value: correction, required: true, dir: "auto", autocomplete: "off" });
    const label = create("label", { textContent: `Change “${word}” to` });
    const form = create("form", { className: "controls" });
    const cancel = create("button", { type: "button", className: "secondary", textContent: "Cancel" });
    dialog?.remove();
    dialog = create("dialog", { ariaLabel: "Change the spelling" });
    label.append(input);
    form.append(label, create("button", { textContent: "Save" }), cancel);
    dialog.append(form);
    document.body.append(dialog);
    cancel.addEventListener("click", () => dialog.close());
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      dialog.close();
      decideWord(word, "correct", input.value);
    });
    dialog.showModal();
    input.select();
  }

  function handleKey(key) {
    const row = getCurrentRow();
    // The letters after a waiting C belong to a word, and must not become decisions.
    if (waitingKeys.includes("c")) return;
    if (waitingKeys.length || (!row && key !== "u" && pendingWords.size)) waitingKeys.push(key);
    else if (key === "u") undoDecision();
    else if (!row) return;
    else if (key === "a") decideWord(row.dataset.word, "correct", row.dataset.correction);
    else if (key === "r") decideWord(row.dataset.word, "reject");
    else if (key === "c") askForCorrection(row.dataset);
    else selectRow(listRows()[listRows().indexOf(row) + (key === "j" ? 1 : -1)] ?? row);
  }

  document.addEventListener("keydown", (event) => {
    if (!getList() || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.closest("input, select, textarea, dialog[open]")) return;
    // On a layout without Latin letters, the position of the key counts.
    const key = (/^[a-z]$/i.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
    if (!/^[acrujk]$/.test(key)) return;
    event.preventDefault();
    if (!event.repeat || "jk".includes(key)) handleKey(key);
  });
  for (const type of ["focusin", "click"]) {
    document.addEventListener(type, ({ target }) => {
      const row = target.closest("#suggestions > li");
      if (!row || (type === "focusin" && row.ariaCurrent)) return;
      currentWord = row.dataset.word;
      updateRows(false);
      if (type === "click" && target.dataset.key) handleKey(target.dataset.key);
    });
  }
  document.addEventListener("pagereplaced", () => updateRows(false));
  updateRows(false);
})();
