// The course of a questionnaire in one tab, from the server's state to an end screen.

import { createActions, createButton, getElement, showMessage } from "./elements.js";
import { askQuestions, askRatings } from "./forms.js";
import { ConflictError, Outbox, RejectionError, sendWithRetries } from "./requests.js";
import { askConsent, createTimeoutNote, showEnd, showInstructions, showPause } from "./screens.js";
import { ProgressRecord, createNonce, readItem, writeItem } from "./storage.js";
import { collectAnswers, showWaitingForm } from "./trial.js";

const MAX_CONFLICT_COUNT = 2;

/** Runs a questionnaire. `start` loads the state and resumes, and cancels whatever was in progress. */
export class Session {
  constructor(panelId) {
    this.panelId = panelId;
    this.conflictCount = 0;
  }

  start() {
    this.runExclusively(() => this.runQuestionnaire());
  }

  stop() {
    this.controller?.abort();
    getElement("offline").hidden = true;
    getElement("open-leave").hidden = true;
  }

  runExclusively(action) {
    this.stop();
    this.controller = new AbortController();
    const { signal } = this.controller;
    showMessage("loading");
    action().catch((error) => signal.aborted || this.handleError(error));
  }

  /** Send what is queued, and forget the participant, so that the next person can start. */
  leave() {
    this.runExclusively(async () => {
      if (this.record?.requests.length) await this.createOutbox().flush();
      await this.sendRequest("leave", {});
      this.record?.remove();
      location.reload();
    });
  }

  finish(key, state) {
    this.stop();
    this.record?.remove();
    this.record = null;
    this.setWithdrawalCode(state.withdrawal_code);
    showEnd(key, state, { panelId: this.panelId, onLeave: this.canLeave && (() => this.leave()) });
  }

  get canLeave() {
    return this.panelId === undefined;
  }

  suspend(key, buttonKey) {
    this.stop();
    this.conflictCount = 0;
    showMessage(key, createActions(createButton(buttonKey, () => this.start())));
  }

  handleError(error) {
    if (!(error instanceof ConflictError)) {
      console.error(error);
      this.suspend("error", "retry");
    } else if (++this.conflictCount > MAX_CONFLICT_COUNT) {
      this.suspend("no_cookies", "retry"); // Loading the state resolves any other conflict.
    } else {
      this.start();
    }
  }

  sendRequest(route, body) {
    return sendWithRetries(route, body, this.controller.signal);
  }

  /** Return the state, or null if the server rejects the id, as it does a placeholder that was not filled in. */
  async loadState() {
    try {
      return await this.sendRequest("state", { panel_id: this.panelId });
    } catch (error) {
      if (error instanceof RejectionError && this.panelId) return null;
      throw error;
    }
  }

  createOutbox() {
    const { signal } = this.controller;
    return new Outbox(this.record, signal, {
      onSent: () => (this.conflictCount = 0),
      onError: (error) => signal.aborted || this.handleError(error),
    });
  }

  setWithdrawalCode(code) {
    this.withdrawalCode = code;
    getElement("footer-code").hidden = !code;
    getElement("footer-code").querySelector("code").textContent = code ?? "";
  }

  async sendConsent() {
    showMessage("loading");
    const state = await this.loadState();
    if (state.step !== "consent") return state; // The person has agreed in another tab.
    if (this.panelId) return this.sendRequest("consent", { panel_id: this.panelId, nonce: createNonce() });
    const nonce = readItem("nonce") ?? createNonce();
    writeItem("nonce", nonce); // also for a retry after a reload
    const admitted = await this.sendRequest("consent", { nonce });
    return admitted.task ? this.loadState() : admitted; // Loading shows whether the browser kept the cookie.
  }

  async runQuestionnaire() {
    this.record = null;
    let state = this.panelId === "" ? null : await this.loadState();
    if (!state) return showMessage("missing_id");
    const isNew = state.step === "consent";
    if (isNew) {
      this.setWithdrawalCode(null);
      if (!(await askConsent())) return this.finish("declined", state);
      state = await this.sendConsent();
      if (state.step === "consent") return this.suspend("no_cookies", "retry");
    }
    writeItem("nonce", null);
    if (state.withdrawal_code) this.record = new ProgressRecord(state.withdrawal_code);
    if (state.step === "done" && !this.record?.wasStored) return this.finish("already_done", state);

    if (state.step === "questions" || state.step === "task") {
      this.setWithdrawalCode(state.withdrawal_code);
      getElement("open-leave").hidden = isNew || !this.canLeave;
      this.record.claim(() => this.suspend("other_tab", "use_this_tab"), this.controller.signal);
      if (isNew || state.step === "questions") this.record.trial ??= { number: 0 };
      this.record.save();
    }
    if (state.step === "questions") {
      const values = await askQuestions(state.task.questions);
      showMessage("loading");
      state = await this.sendRequest("attributes", { values });
      if (state.step === "consent") throw new ConflictError("api/attributes did not recognise the participant.");
    }
    const outbox = this.createOutbox();
    while (state.step === "task") state = await this.runTrial(state.task, state.trial, outbox);
    this.finish(state.step, state);
  }

  async runPractice(task) {
    for (const [index, stimulus] of task.practice.entries()) {
      const trial = { number: index + 1, total: task.practice.length, stimulus, answers: [], isPractice: true };
      if (task.seconds) await showPause(task, trial, { previousOutcome: this.previousOutcome });
      const deadline = task.seconds && Date.now() + 1000 * task.seconds;
      const outcome = await collectAnswers(task, trial, { deadline, signal: this.controller.signal });
      await this.rateAnswers(task, trial, { outcome });
    }
  }

  /** Return the ratings, if the task has any. The next screen reports a timeout, whichever that screen is. */
  async rateAnswers(task, trial, progress) {
    const isRated = task.rating && trial.answers.length;
    this.previousOutcome = isRated ? null : progress.outcome;
    if (!isRated) return [];
    progress.ratings ??= [];
    const introduction = createTimeoutNote(progress.outcome);
    return askRatings(task.rating, trial, {
      introduction,
      ratings: progress.ratings,
      onChange: () => this.record.save(),
    });
  }

  /** Run or resume the server's open trial, and return the next state. */
  async runTrial(task, storedTrial, outbox) {
    const { record } = this;
    const { signal } = this.controller;
    const trial = { ...storedTrial, answers: outbox.reconcile(storedTrial) };
    const isClosed = record.requests.some(({ route }) => route === "trial");
    const flushed = outbox.flush();
    if (isClosed) return flushed;

    const hasAnswers = trial.answers.length > 0;
    const isResumed = hasAnswers || record.trial?.number !== trial.number - 1;
    if (record.trial?.number !== trial.number) {
      const isFirst = trial.number === 1 && !hasAnswers;
      if (isFirst) {
        await showInstructions(task, this.withdrawalCode);
        await this.runPractice(task);
      }
      const followsPractice = isFirst && task.practice.length > 0;
      if (followsPractice || (task.seconds && !hasAnswers)) {
        await showPause(task, trial, { previousOutcome: this.previousOutcome, followsPractice });
      }
      // A timed list that was begun in another browser does not get its time again.
      record.trial = {
        number: trial.number,
        deadline: task.seconds && Date.now() + (hasAnswers ? 0 : 1000 * task.seconds),
      };
      record.save();
    }

    const progress = record.trial;
    const onAnswer = (answer) => outbox.enqueue("answer", answer);
    progress.outcome ??= await collectAnswers(task, trial, {
      deadline: progress.deadline,
      isResumed,
      onAnswer,
      signal,
    });
    record.save();
    const ratings = await this.rateAnswers(task, trial, progress);
    if (task.seconds || trial.number >= trial.total) showMessage("loading", createTimeoutNote(this.previousOutcome));
    else showWaitingForm();
    return outbox.enqueue("trial", { trial: trial.number, outcome: progress.outcome, ratings });
  }
}
