// The screens before, between and after the trials.

import { createActions, createButton, createElement, createParagraphs, showScreen } from "./elements.js";
import { fillPlaceholders, getText, settings } from "./texts.js";

function createCode(key, code, noteKey) {
  const value = createElement("code", { id: key.replace("_", "-"), dir: "ltr" }, code);
  const note = noteKey && createParagraphs(getText(noteKey));
  return createElement("div", { className: "code" }, createElement("h2", {}, getText(key)), value, note);
}

function createWithdrawalCode(code) {
  return code && createCode("withdrawal_code", code, "withdrawal_note");
}

function waitForStart(name, title, ...children) {
  return new Promise((resolve) => showScreen(name, title, ...children, createActions(createButton("start", resolve))));
}

export function createTimeoutNote(outcome) {
  return outcome === "timeout" && createElement("p", { className: "notice" }, getText("time_up"));
}

/** Resolve to whether the person agrees. */
export function askConsent() {
  return new Promise((resolve) => {
    const actions = createActions(
      createButton("agree", () => resolve(true)),
      createButton("decline", () => resolve(false), ""),
    );
    showScreen("consent", getText("title"), createParagraphs(settings.consent), actions);
  });
}

export function showInstructions(task, withdrawalCode) {
  const key = task.seconds ? "instructions_timed" : task.answers > 1 ? "instructions_several" : "instructions_one";
  const values = {
    answers: task.answers,
    seconds: task.seconds,
    unknown: getText("unknown"),
    no_more: getText("no_more"),
  };
  const paragraphs = createParagraphs(fillPlaceholders(task.instructions || settings.texts[key], values));
  return waitForStart("instructions", getText("instructions_title"), paragraphs, createWithdrawalCode(withdrawalCode));
}

/** Pause after the practice, or before a timed list. */
export function showPause(task, trial, { previousOutcome, followsPractice }) {
  return waitForStart(
    "pause",
    getText(trial.isPractice ? "practice_progress" : "progress", trial),
    createTimeoutNote(previousOutcome),
    followsPractice && createParagraphs(getText("practice_done")),
    task.seconds && createParagraphs(getText("timed_ready", task)),
  );
}

/** Show the text of `key` for a final `state`. The redirect is a link, so that the withdrawal code is seen first. */
export function showEnd(key, state, { panelId, onLeave }) {
  const isDone = state.step === "done";
  const href = isDone && state.redirect?.replaceAll("{id}", encodeURIComponent(panelId ?? ""));
  showScreen(
    key,
    getText(isDone ? "done_title" : "title"),
    createParagraphs(getText(key)),
    isDone && state.completion_code && createCode("completion_code", state.completion_code),
    createWithdrawalCode(state.withdrawal_code),
    createActions(
      /^https?:/i.test(href) && createElement("a", { id: "redirect", className: "primary", href }, getText("redirect")),
      onLeave && createButton("next_person", onLeave, ""),
    ),
  );
}
