// The form in which answers are typed. Its one input keeps the focus, so an on-screen keyboard stays open.

import { createElement, getElement, selectScreen } from "./elements.js";
import { formatDuration, getText, isBlank } from "./texts.js";

const DOUBLE_TAP_MS = 400;
const CLOCK_INTERVAL_MS = 100;

const form = getElement("trial");
const input = getElement("answer");
const skipButton = getElement("skip");

/** The times of the answer being typed, from performance.now(). Null if they would be wrong. */
let timing = null;
let skipTimer;

export function invalidateTiming() {
  timing = null;
}

function startTiming() {
  const started = { shownAt: performance.now(), firstKeyAt: null };
  timing = document.hidden || document.querySelector("dialog").open ? null : started;
  requestAnimationFrame(() => {
    if (started.firstKeyAt === null) started.shownAt = performance.now();
  });
}

function recordFirstKey() {
  if (timing) timing.firstKeyAt ??= performance.now();
}

function readTimes() {
  const getElapsedMs = (time) => (timing && time !== null ? Math.round(time - timing.shownAt) : null);
  return { first_key_ms: getElapsedMs(timing?.firstKeyAt), submit_ms: getElapsedMs(performance.now()) };
}

document.addEventListener("visibilitychange", invalidateTiming);
input.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (/^(.|Dead)$/u.test(key) && !ctrlKey && !metaKey) recordFirstKey();
});
// An IME or an Android keyboard reports no character in keydown.
input.addEventListener("input", () => input.value && recordFirstKey());
input.addEventListener("beforeinput", (event) => document.body.dataset.screen === "waiting" && event.preventDefault());
form.addEventListener("submit", (event) => event.preventDefault());
for (const button of form.querySelectorAll("button")) {
  button.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus in the input
}

/** Show the form without a stimulus. Called within a user gesture, this opens the on-screen keyboard. */
export function showWaitingForm() {
  selectScreen("waiting");
  getElement("stimulus").textContent = "";
  getElement("given-answers").replaceChildren();
  input.value = "";
  input.focus();
}

function showAnswerField(task, answers) {
  const isNumbered = task.answers > 1 && !task.seconds;
  const values = { number: answers.length + 1, total: task.answers };
  getElement("answer-label").textContent = getText(isNumbered ? "numbered_answer_label" : "answer_label", values);
  getElement("given-answers").replaceChildren(...answers.map((answer) => createElement("li", { dir: "auto" }, answer)));
  skipButton.textContent = getText(answers.length ? "no_more" : "unknown");
  skipButton.hidden = Boolean(task.seconds && answers.length);
  skipButton.setAttribute("aria-disabled", "true");
  clearTimeout(skipTimer);
  skipTimer = setTimeout(() => skipButton.removeAttribute("aria-disabled"), DOUBLE_TAP_MS);
  input.value = "";
  input.focus();
  startTiming();
}

/**
 * Show a stimulus, append each answer to `trial.answers` and pass it to `onAnswer`, and resolve to the outcome.
 * `deadline` is a Date.now() value. If `isResumed`, the stimulus was seen before, so the next answer has no times.
 */
export function collectAnswers(task, trial, { deadline, isResumed, onAnswer, signal }) {
  const { answers, number, total } = trial;
  const isExpired = () => Boolean(deadline) && Date.now() >= deadline;
  if (answers.length >= task.answers) return "answered";
  if (isExpired()) return "timeout";

  return new Promise((resolve) => {
    const clockTimer = deadline && setInterval(updateClock, CLOCK_INTERVAL_MS);
    signal.addEventListener("abort", removeHandlers);

    function removeHandlers() {
      clearInterval(clockTimer);
      signal.removeEventListener("abort", removeHandlers);
      form.onsubmit = null;
      skipButton.onclick = null;
    }

    function finishTrial(outcome) {
      removeHandlers();
      resolve(outcome);
    }

    function updateClock() {
      if (isExpired()) return finishTrial("timeout");
      getElement("clock-value").textContent = formatDuration(Math.ceil((deadline - Date.now()) / 1000));
    }

    function submitAnswer() {
      if (isExpired()) return finishTrial("timeout");
      if (isBlank(input.value)) return input.focus();
      const reaction = input.value.toWellFormed?.() ?? input.value;
      answers.push(reaction);
      onAnswer?.({ trial: number, position: answers.length, reaction, ...readTimes() });
      if (answers.length >= task.answers) finishTrial("answered");
      else showAnswerField(task, answers);
    }

    form.onsubmit = submitAnswer;
    skipButton.onclick = () => {
      if (skipButton.hasAttribute("aria-disabled")) return;
      if (answers.length) submitAnswer(); // a last answer that was typed without Enter
      finishTrial(answers.length ? "no_more" : "unknown");
    };

    selectScreen("trial");
    form.dataset.trial = trial.isPractice ? `practice-${number}` : number;
    getElement("progress").textContent = getText(trial.isPractice ? "practice_progress" : "progress", {
      number,
      total,
    });
    Object.assign(getElement("progress-bar"), { max: total, value: number - 1 });
    getElement("stimulus").textContent = trial.stimulus;
    getElement("clock").hidden = !deadline;
    if (deadline) updateClock();
    showAnswerField(task, answers);
    if (isResumed) invalidateTiming();
  });
}
