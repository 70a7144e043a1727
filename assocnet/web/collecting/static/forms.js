// The questions for attributes, and the ratings of answers.

import { createActions, createButton, createElement, createForm, createTextInput, showScreen } from "./elements.js";
import { formatNumber, getText, isBlank, normaliseNumber } from "./texts.js";

const MAX_RADIO_COUNT = 12;

/** A field has an `element`, its `control`, and `readValue`, which returns a `value` or an `error`. */
function createField(id, element, control, readValue) {
  const message = createElement("p", { id: `${id}-error`, className: "error" });
  control.setAttribute("aria-describedby", message.id);
  element.append(message);
  return { element, control, message, readValue };
}

/** Create a radio group. `choices` are pairs of a value and a label. */
function createRadioGroup(id, legend, choices, className) {
  const labels = choices.map(([value, label]) =>
    createElement(
      "label",
      {},
      createElement("input", { type: "radio", name: id, value }),
      createElement("bdi", {}, label),
    ),
  );
  const options = createElement("div", { className }, labels);
  const group = createElement("fieldset", { className: "field" }, createElement("legend", {}, legend), options);
  group.setAttribute("role", "radiogroup");
  return group;
}

function readSelection(group) {
  return group.querySelector(":checked")?.value ?? "";
}

function validateAnswer(question, text) {
  if (isBlank(text)) return question.required ? { error: getText("required") } : { value: "" };
  if (question.choices.length) return { value: text };
  if (question.kind !== "number") return { value: text.trim() };
  const value = normaliseNumber(text.trim());
  if (value === null || Math.abs(value) > Number.MAX_SAFE_INTEGER) return { error: getText("invalid_number") };
  if (Number(value) < (question.minimum ?? -Infinity)) return { error: getText("number_too_low", question) };
  if (Number(value) > (question.maximum ?? Infinity)) return { error: getText("number_too_high", question) };
  return { value };
}

function createQuestionField(question, index) {
  const id = `question-${index}`;
  const label = [question.text, !question.required && createElement("small", {}, ` ${getText("optional")}`)];
  const choices = question.choices.map((choice) => [choice, choice]);
  if (choices.length && choices.length <= MAX_RADIO_COUNT) {
    if (!question.required) choices.push(["", getText("no_choice")]);
    const group = createRadioGroup(id, label, choices, "choices");
    return createField(id, group, group, () => validateAnswer(question, readSelection(group)));
  }
  const control = choices.length
    ? createElement(
        "select",
        { id, name: id },
        [["", ""], ...choices].map(([value, text]) => new Option(text, value)),
      )
    : createTextInput({ id, name: id });
  // The decimal keypad of iOS has no minus sign.
  if (question.kind === "number" && (question.minimum ?? -1) >= 0) control.inputMode = "decimal";
  const element = createElement("div", { className: "field" }, createElement("label", { htmlFor: id }, label), control);
  return createField(id, element, control, () => validateAnswer(question, control.value));
}

/** Show `fields`, and resolve to their values once all are valid. */
function askFields(name, title, introduction, fields) {
  return new Promise((resolve) => {
    function submitFields() {
      const results = fields.map((field) => field.readValue());
      fields.forEach(({ control, message }, index) => {
        message.textContent = results[index].error ?? "";
        control.setAttribute("aria-invalid", "error" in results[index]);
      });
      const invalidField = fields[results.findIndex((result) => "error" in result)];
      if (invalidField) invalidField.element.querySelector("input, select").focus();
      else resolve(results.map((result) => result.value));
    }
    const elements = fields.map((field) => field.element);
    showScreen(name, title, introduction, createForm(submitFields, elements, createActions(createButton("continue"))));
  });
}

/** Resolve to the answers, by the names of the questions. */
export async function askQuestions(questions) {
  const values = await askFields("questions", getText("questions_title"), null, questions.map(createQuestionField));
  return Object.fromEntries(questions.map((question, index) => [question.name, values[index]]));
}

/** Resolve to the rating of each answer. `ratings` holds those already chosen, and `onChange` follows each update. */
export function askRatings(scale, trial, { introduction, ratings, onChange }) {
  const points = Array.from({ length: scale.maximum - scale.minimum + 1 }, (_, index) => scale.minimum + index);
  const fields = trial.answers.map((answer, index) => {
    const id = `rating-${index}`;
    const legend = [
      createElement("bdi", { className: "cue" }, trial.stimulus),
      " – ",
      createElement("bdi", {}, answer),
    ];
    const group = createRadioGroup(
      id,
      legend,
      points.map((point) => [point, formatNumber(point)]),
      "scale",
    );
    const endLabels = [scale.low_label, scale.high_label].map((text) => createElement("span", {}, text));
    group.append(createElement("div", { className: "scale-labels" }, endLabels));
    for (const radio of group.elements) radio.checked = Number(radio.value) === ratings[index];
    group.onchange = () => {
      ratings[index] = Number(readSelection(group));
      onChange?.();
    };
    return createField(id, group, group, () =>
      readSelection(group) ? { value: ratings[index] } : { error: getText("required") },
    );
  });
  return askFields("rating", scale.text, introduction, fields);
}
