// Requests to the JSON routes, all of which are idempotent.

import { getElement } from "./elements.js";

const TIMEOUT_MS = 15_000;
const MIN_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 8_000;

/** The server rejected the request's content (400 or 413). */
export class RejectionError extends Error {}

/** The server's state is not the one that the request assumed. */
export class ConflictError extends Error {}

/** Send one request. The status is 0 if no complete response arrived. */
export async function sendRequest(route, body) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), TIMEOUT_MS);
  try {
    const response = await fetch(`api/${route}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: controller.signal,
    });
    const state = response.status === 200 ? await response.json() : null;
    return { status: response.status, state, retryAfterMs: 1000 * Number(response.headers.get("Retry-After")) };
  } catch {
    return { status: 0 };
  } finally {
    clearTimeout(timer);
  }
}

function waitForRetry(delayMs) {
  return new Promise((resolve) => {
    setTimeout(resolve, delayMs);
    addEventListener("online", resolve, { once: true });
  });
}

/** Send a request until the server answers it, with exponential backoff. Return the state, if the route has one. */
export async function sendWithRetries(route, body, signal) {
  for (let backoffMs = MIN_BACKOFF_MS; ; backoffMs = Math.min(2 * backoffMs, MAX_BACKOFF_MS)) {
    signal.throwIfAborted();
    const { status, state, retryAfterMs } = await sendRequest(route, body);
    signal.throwIfAborted();
    const isFinal = [200, 204, 400, 409, 413].includes(status);
    getElement("offline").hidden = isFinal;
    if (status === 409) throw new ConflictError(`api/${route} returned 409.`);
    if (isFinal && status >= 400) throw new RejectionError(`api/${route} returned ${status}.`);
    if (isFinal) return state;
    await waitForRetry(Math.max(backoffMs, retryAfterMs || 0) * (1 + Math.random() / 2));
  }
}

/** Sends the requests of a ProgressRecord in order. Each stays in the record until the server acknowledges it. */
export class Outbox {
  constructor(record, signal, { onSent, onError }) {
    Object.assign(this, { record, signal, onSent, onError });
    this.queue = Promise.resolve();
  }

  /** Discard the requests that the server's open `trial` makes obsolete. Return all its answers, sent or not. */
  reconcile(trial) {
    const requests = this.record.requests.filter(({ body }) => body.trial === trial.number);
    this.record.requests = requests.filter(
      ({ route, body }) => route === "trial" || body.position > trial.answers.length,
    );
    const answers = [...trial.answers];
    for (const { route, body } of this.record.requests) {
      if (route === "answer") body.position = answers.push(body.reaction);
    }
    this.record.save();
    return answers;
  }

  enqueue(route, body) {
    this.record.requests.push({ route, body });
    this.record.save();
    return this.flush();
  }

  /** Resolve, once all requests are sent, to the last state received. After `onError`, never resolve. */
  flush() {
    this.queue = this.queue
      .then((state) => this.sendRequests(state))
      .catch((error) => new Promise(() => this.onError(error)));
    return this.queue;
  }

  async sendRequests(state) {
    const { record } = this;
    while (record.requests.length) {
      const { route, body } = record.requests[0];
      try {
        state = (await sendWithRetries(route, body, this.signal)) ?? state;
      } catch (error) {
        if (error instanceof RejectionError) this.discardRejectedRequest();
        throw error;
      }
      if (state?.step === "consent") throw new ConflictError(`api/${route} did not recognise the participant.`);
      record.requests.shift();
      record.save();
      this.onSent();
    }
    return state;
  }

  /** Reopen the trial without the rejected request. The answers that follow it are kept. */
  discardRejectedRequest() {
    const { record } = this;
    record.requests = record.requests.slice(1).filter(({ route }) => route === "answer");
    record.trial = { number: record.trial.number, deadline: record.trial.deadline };
    record.save();
  }
}
