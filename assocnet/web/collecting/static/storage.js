// What the browser stores from consent to the end of a questionnaire. Without localStorage, a reload discards it.

const PREFIX = `assocnet:${location.pathname}:`;
const fallbackItems = new Map();

export function createNonce() {
  return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function readItem(name) {
  try {
    return JSON.parse(fallbackItems.get(name) ?? localStorage.getItem(PREFIX + name));
  } catch {
    return null;
  }
}

/** Store `value`, or remove the item if it is null. */
export function writeItem(name, value) {
  try {
    if (value === null) localStorage.removeItem(PREFIX + name);
    else localStorage.setItem(PREFIX + name, JSON.stringify(value));
    fallbackItems.delete(name);
  } catch {
    fallbackItems.set(name, JSON.stringify(value));
  }
}

/** Return the 32-bit FNV-1a hash, which tells participants apart without storing their withdrawal codes. */
function computeHash(text) {
  return [...text].reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 16777619), 2166136261) >>> 0;
}

/**
 * A participant's unsent `requests`, and the `trial` last shown: its `number`, `deadline`, `outcome` and `ratings`.
 * Only the tab that claimed a record last can write.
 */
export class ProgressRecord {
  constructor(withdrawalCode) {
    this.name = `progress-${computeHash(withdrawalCode)}`;
    this.owner = createNonce();
    const stored = readItem(this.name);
    this.wasStored = stored !== null;
    this.requests = stored?.requests ?? [];
    this.trial = stored?.trial ?? null;
  }

  /** Take over from any other tab. `onLost` is called when another tab takes over from this one. */
  claim(onLost, signal) {
    writeItem("owner", this.owner);
    addEventListener("storage", (event) => event.key === `${PREFIX}owner` && !this.isWritable() && onLost(), {
      signal,
    });
  }

  isWritable() {
    return [this.owner, null].includes(readItem("owner"));
  }

  save() {
    if (this.isWritable()) writeItem(this.name, { requests: this.requests, trial: this.trial });
  }

  remove() {
    writeItem(this.name, null);
    if (this.isWritable()) writeItem("owner", null);
  }
}
