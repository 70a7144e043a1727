// The dialogs that the footer opens: withdrawal, and passing the browser to the next person.

import {
  createActions,
  createButton,
  createElement,
  createForm,
  createParagraphs,
  createTextInput,
} from "./elements.js";
import { sendRequest } from "./requests.js";
import { getText } from "./texts.js";
import { invalidateTiming } from "./trial.js";

const dialog = document.querySelector("dialog");

export function closeDialog() {
  dialog.close();
}

function showDialog(titleKey, ...children) {
  invalidateTiming();
  const heading = createElement("h2", { id: "dialog-title", tabIndex: -1 }, getText(titleKey));
  dialog.replaceChildren(heading, ...children.flat());
  if (!dialog.open) dialog.showModal();
  heading.focus();
}

function showConfirmation(titleKey, questionKey, button) {
  showDialog(
    titleKey,
    createParagraphs(getText(questionKey)),
    createActions(createButton("cancel", closeDialog, ""), button),
  );
}

export function confirmLeaving(onConfirm) {
  showConfirmation("next_person", "next_person_question", createButton("continue", onConfirm));
}

/** Ask for a withdrawal code and a confirmation. `onWithdrawn` gets the code whose answers were deleted. */
export function showWithdrawalForm(code, onWithdrawn, errorKey) {
  const input = createTextInput({ id: "code", dir: "ltr", value: code ?? "" });
  const message = createElement("p", { id: "code-error", className: "error" }, errorKey && getText(errorKey));
  input.setAttribute("aria-describedby", message.id);

  async function withdrawParticipant(code) {
    showDialog("withdraw_link", createParagraphs(getText("loading")));
    const { status } = await sendRequest("withdraw", { code });
    if (status !== 204)
      return showWithdrawalForm(code, onWithdrawn, [400, 404].includes(status) ? "unknown_code" : "error");
    showDialog(
      "withdraw_link",
      createParagraphs(getText("withdrawn")),
      createActions(createButton("continue", closeDialog)),
    );
    onWithdrawn(code);
  }

  function submitCode() {
    const code = input.value.normalize("NFKC").trim();
    if (!code) return showWithdrawalForm("", onWithdrawn, "required");
    showConfirmation(
      "withdraw_link",
      "withdraw_question",
      createButton("withdraw_confirm", () => withdrawParticipant(code), "danger"),
    );
  }

  const label = createElement("label", { htmlFor: input.id }, getText("withdrawal_code"));
  const field = createElement("div", { className: "field" }, label, input, message);
  const actions = createActions(createButton("cancel", closeDialog, ""), createButton("continue"));
  showDialog("withdraw_link", createParagraphs(getText("withdraw_help")), createForm(submitCode, field, actions));
  input.focus();
}
