// The entry point of the participant's page.

import { closeDialog, confirmLeaving, showWithdrawalForm } from "./dialogs.js";
import { filterEnterKey, getElement } from "./elements.js";
import { Session } from "./session.js";
import { createNonce } from "./storage.js";
import { settings } from "./texts.js";

/** Return the panel id of the link: undefined if the design has none, and empty if the link lacks it. */
function readPanelId() {
  if (!settings.idParameter) return undefined;
  const url = new URL(location);
  if (settings.isPreview && !url.searchParams.has(settings.idParameter)) {
    url.searchParams.set(settings.idParameter, createNonce());
    history.replaceState(null, "", url);
  }
  return url.searchParams.get(settings.idParameter)?.trim() ?? "";
}

const session = new Session(readPanelId());

function handleWithdrawal(code) {
  const normaliseCode = (text) => text.toUpperCase().replace(/\W/g, "");
  if (session.withdrawalCode && normaliseCode(code) !== normaliseCode(session.withdrawalCode)) return;
  closeDialog();
  session.finish("withdrawn", { step: "withdrawn" });
}

getElement("open-withdrawal").onclick = () => showWithdrawalForm(session.withdrawalCode, handleWithdrawal);
getElement("open-leave").onclick = () =>
  confirmLeaving(() => {
    closeDialog();
    session.leave();
  });
document.querySelector("footer").hidden = false;
document.addEventListener("keydown", filterEnterKey);
addEventListener("pageshow", (event) => event.persisted && session.start());
session.start();
