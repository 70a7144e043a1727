// The form of an analysis: the values that its groups can take, and the options that an upload keeps.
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
