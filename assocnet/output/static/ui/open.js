// Saves a role as soon as it is complete, uploads chosen or dropped files, and keeps unsaved input when the page is replaced.
{
  const drafts = new Map(); // the edited control of an earlier page, by id
  const unsavedFormIds = new Set();
  let isUsingKeyboard = false;

  const getRoleForm = (control) => control.closest?.("form.role");

  // The arrow keys change a closed select at each step, so its role is saved only on Enter or when the focus leaves.
  function saveRole(form) {
    const { kind, name } = form.elements;
    if ((kind.value === "wide" && !name.value.trim()) || !unsavedFormIds.delete(form.id)) return;
    queueEdit(form.getAttribute("action"), new FormData(form)).then((isSaved) => {
      if (!isSaved || unsavedFormIds.has(form.id)) return;
      for (const control of [kind, name]) drafts.delete(control.id);
      document.getElementById(form.id)?.reset();
    });
  }

  function uploadFiles(files) {
    const zone = document.querySelector(".drop");
    if (!files.length || !zone) return;
    const form = zone.closest("form");
    const limit = Number(zone.dataset.limit);
    if (files.reduce((sum, file) => sum + file.size, 0) > limit) {
      return showAlert(`An upload is limited to ${limit / 1e6} MB. Copy a larger file into the study's directory, and choose it there.`);
    }
    const body = new FormData(form);
    body.delete("upload");
    for (const file of files) body.append("upload", file);
    clearDrafts(form);
    queueEdit(form.getAttribute("action"), body);
  }

  function clearDrafts(form) {
    for (const control of form.elements) drafts.delete(control.id);
  }

  document.addEventListener("pointerdown", () => (isUsingKeyboard = false));
  document.addEventListener("keydown", (event) => {
    isUsingKeyboard = true;
    if (event.key !== "Enter" || event.isComposing || !getRoleForm(event.target) || event.target.matches("a")) return;
    if (event.target.matches("input")) event.preventDefault();
    saveRole(event.target.form);
  });

  document.addEventListener("input", ({ target }) => {
    if (!target.id || target.type === "file") return;
    drafts.delete(target.id); // the last radio button of a group must be restored last
    drafts.set(target.id, target);
    if (getRoleForm(target)) unsavedFormIds.add(target.form.id);
  });

  document.addEventListener("change", ({ target }) => {
    if (target.type === "file") {
      uploadFiles([...target.files]);
      target.value = "";
    } else if (getRoleForm(target) && target.name === "kind") {
      const { name } = target.form.elements;
      name.placeholder = target.selectedOptions[0].dataset.prompt ?? "";
      name.value = target.selectedOptions[0].defaultSelected ? name.defaultValue : "";
      drafts.set(name.id, name);
      if (isUsingKeyboard) return;
      saveRole(target.form);
      if (name.placeholder) name.focus();
    }
  });

  document.addEventListener("focusout", ({ target, relatedTarget }) => {
    const form = getRoleForm(target);
    // Replacing the page also takes the focus away, from a control that may be half filled in.
    if (form && !form.contains(relatedTarget)) queueMicrotask(() => form.isConnected && saveRole(form));
  });

  document.addEventListener("submit", ({ target }) => clearDrafts(target));

  document.addEventListener("pagereplaced", () => {
    for (const [id, draft] of drafts) {
      const control = document.getElementById(id);
      if (!control) {
        drafts.delete(id);
        continue;
      }
      if (control.matches("[type=checkbox], [type=radio]")) control.checked = draft.checked;
      else control.value = draft.value;
      if (control === document.activeElement && typeof draft.selectionStart === "number") {
        control.setSelectionRange(draft.selectionStart, draft.selectionEnd);
      }
      drafts.set(id, control);
    }
  });

  // A link waits for the edits that are still being saved.
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!link || !pendingCount || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    pendingEdits.then((isSaved) => isSaved && location.assign(link.href));
  });

  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dragging");
    const details = document.querySelector("details.add");
    if (details) details.open = true;
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    document.body.classList.remove("dragging");
    if (event.target.closest(".drop") || !document.querySelector("details.add")) uploadFiles([...event.dataTransfer.files]);
  });
}
