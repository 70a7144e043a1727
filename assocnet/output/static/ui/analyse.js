// The page of an analysis: the values that its groups can take, the options that an upload keeps, and its downloads.
const getOptions = () => document.getElementById("options");

function listGroups() {
  const attribute = getOptions().querySelector("[name=by]")?.value;
  const fieldset = [...getOptions().querySelectorAll("[data-attribute]")].find(({ dataset }) => dataset.attribute === attribute);
  const values = [...(fieldset?.querySelectorAll("bdi") ?? [])].map(({ textContent }) => textContent);
  document.getElementById("groups").replaceChildren(...values.map((value) => new Option("", value)));
}

document.addEventListener("focusin", ({ target }) => {
  if (target.list?.id === "groups") listGroups();
});

// The other controls depend on this one, so the form is loaded again without them.
document.addEventListener("change", ({ target }) => {
  if ("reload" in target.dataset) location.search = new URLSearchParams({ [target.name]: target.value });
});

// This listener captures, so that it precedes the one of steps.js that sends the form.
document.addEventListener(
  "submit",
  ({ target }) => {
    if (target.matches("#upload-form")) target.elements.query.value = new URLSearchParams(new FormData(getOptions()));
  },
  true,
);

function parseFileName(disposition) {
  const encodedName = disposition.match(/filename\*=UTF-8''([^;]+)/)?.[1];
  return encodedName ? decodeURIComponent(encodedName) : disposition.match(/filename="?([^";]+)/)[1];
}

async function downloadFile(url) {
  const response = await fetch(url);
  if (!response.ok) return showAlert((await parsePage(response)).querySelector("main [role=alert]")?.textContent || response.statusText);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: parseFileName(response.headers.get("Content-Disposition")) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// A download can run the analysis again, and a browser shows no progress until the response starts.
document.addEventListener("click", async (event) => {
  const link = event.target.closest("#result a[href*='&download=']");
  if (!link) return;
  event.preventDefault();
  if (link.ariaBusy === "true") return;
  const status = Object.assign(document.createElement("span"), { className: "note", role: "status" });
  link.ariaBusy = "true";
  link.after(status);
  status.textContent = " (preparing the file…)";
  showAlert("");
  await downloadFile(link.href).catch(() => showAlert("The download failed, because assocnet does not answer. Start it again, and open its new link."));
  link.ariaBusy = null;
  status.remove();
});
