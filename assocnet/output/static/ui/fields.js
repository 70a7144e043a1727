// Adds an input to a repeatable option of templates/ui/fields.html.
document.addEventListener("click", ({ target }) => {
  if (!("add" in target.dataset)) return;
  const field = target.closest(".field");
  const inputs = [...field.querySelectorAll("input, select")];
  const input = inputs[0].cloneNode(true);
  input.removeAttribute("id");
  Object.assign(input, { value: "", required: false, ariaLabel: `${field.querySelector("label").textContent} ${inputs.length + 1}` });
  inputs.at(-1).after(input);
  input.focus();
});
