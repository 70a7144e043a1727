// Submits the forms that edit files without a reload, and follows the progress of jobs.
// After it has replaced the content of `main`, it sends the event `pagereplaced` to the document.
const OFFLINE_MESSAGE = "assocnet does not answer, so the change was not saved. Start it again, and open its new link.";
let pendingEdits = Promise.resolve();
let pendingCount = 0;
let replacementCount = 0;

const parsePage = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

function showAlert(text) {
  const alert = document.getElementById("alert");
  alert.textContent = text;
  alert.hidden = !text;
}

const getNodeKey = (node) => `${node.nodeName} ${node.id || node.firstElementChild?.id || node.className}`;

// Makes the children of `parent` equal to those of `source`. The nodes that stay keep their style and layout.
function patchChildren(parent, source) {
  let next = parent.firstChild;
  const removeUntil = (end) => {
    while (next !== end) {
      const removed = next;
      next = next.nextSibling;
      removed.remove();
    }
  };
  for (const node of [...source.childNodes]) {
    const key = getNodeKey(node);
    let match = next;
    while (node.nodeType === Node.ELEMENT_NODE && match && getNodeKey(match) !== key) match = match.nextSibling;
    if (match && getNodeKey(match) === key) {
      removeUntil(match);
      next = match.nextSibling;
      if (!match.isEqualNode(node)) patchNode(match, node);
    } else parent.insertBefore(node, next);
  }
  removeUntil(null);
}

function patchNode(node, source) {
  if (node.nodeType !== Node.ELEMENT_NODE) return void (node.nodeValue = source.nodeValue);
  for (const name of node.getAttributeNames()) if (!source.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of source.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  patchChildren(node, source);
}

// A page with `data-patch` is patched instead of replaced, so its scripts must not keep listeners on its elements.
// The focus, the scroll positions and the open `details` are restored by id. `data-focus` marks a fallback for the focus.
function replacePage(page, url) {
  const main = document.querySelector("main");
  const focusedId = document.activeElement?.id;
  const states = [...main.querySelectorAll("[id]")].filter((element) => element.matches("details, .scroll"));
  const restorers = states.map(({ id, open, scrollTop }) => () => {
    const element = document.getElementById(id);
    if (element) Object.assign(element, element.matches("details") ? { open } : { scrollTop });
  });
  const source = page.querySelector("main");
  if (source.querySelector("[data-patch]")) {
    patchChildren(main, source);
    for (const form of main.querySelectorAll("form")) form.reset();
  } else main.replaceChildren(...source.childNodes);
  replacementCount++;
  history.replaceState(null, "", url);
  for (const restore of restorers) restore();
  const focused = focusedId && document.getElementById(focusedId);
  (focused || main.querySelector("[data-focus]"))?.focus({ preventScroll: !!focused });
  document.dispatchEvent(new Event("pagereplaced"));
}

async function reloadPage() {
  const initialCount = replacementCount;
  const response = await fetch(location.href);
  const page = await parsePage(response);
  if (replacementCount !== initialCount) return; // an edit has brought a newer page
  if (new URL(response.url).pathname === location.pathname) replacePage(page, response.url);
  else location.assign(response.url);
}

async function sendEdit(action, body) {
  // An edit that waited for an earlier one of this tab is based on that one's result.
  body.set("revision", document.querySelector("main [name=revision]")?.value ?? body.get("revision"));
  const response = await fetch(action, { method: "POST", body });
  const page = await parsePage(response);
  if (response.redirected && new URL(response.url).pathname !== location.pathname) return location.assign(response.url);
  if (response.redirected) replacePage(page, response.url);
  else if (response.status === 409) await reloadPage();
  showAlert(response.redirected ? "" : page.querySelector("main [role=alert]")?.textContent || response.statusText);
  return response.redirected;
}

// Edits are sent in order. After a failure the waiting ones are dropped, because they assumed that it would succeed.
function queueEdit(action, body) {
  const isFirst = pendingCount++ === 0;
  document.body.ariaBusy = "true";
  pendingEdits = pendingEdits
    .then((hasSucceeded) => (isFirst || hasSucceeded) && sendEdit(action, body))
    .catch(() => showAlert(OFFLINE_MESSAGE))
    .finally(() => (document.body.ariaBusy = String(--pendingCount > 0)));
  return pendingEdits;
}

async function followJob(section) {
  section.querySelector("[data-cancel]").addEventListener("click", ({ target }) => {
    target.disabled = true;
    target.textContent = "Cancelling…";
    fetch(`${section.dataset.job}/cancel`, { method: "POST" });
  });
  while (section.isConnected) {
    const response = await fetch(section.dataset.job);
    const job = response.ok ? await response.json() : { has_ended: true };
    if (job.has_ended) return section.isConnected && reloadPage();
    const [bar, label] = ["progress", "[data-label]"].map((selector) => section.querySelector(selector));
    if (job.fraction === null) bar.removeAttribute("value");
    else bar.value = job.fraction;
    if (label.textContent !== job.label) label.textContent = job.label;
    section.querySelector("[data-seconds]").textContent = `${job.seconds} s`;
  }
}

function followJobs() {
  for (const section of document.querySelectorAll("[data-job]")) followJob(section).catch(() => showAlert(OFFLINE_MESSAGE));
}

document.addEventListener("submit", (event) => {
  if (!("edit" in event.target.dataset) || event.defaultPrevented) return;
  event.preventDefault();
  const action = event.submitter?.getAttribute("formaction") ?? event.target.getAttribute("action");
  queueEdit(action, new FormData(event.target, event.submitter));
});
document.addEventListener("pagereplaced", followJobs);
followJobs();
