// DOM construction. Strings become text nodes, and are never parsed as HTML.

import { getText } from "./texts.js";

export function getElement(id) {
  return document.getElementById(id);
}

/** Create an element with DOM `properties`. Falsy children are skipped. */
export function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function createParagraphs(text) {
  return text
    .trim()
    .split(/\n\s*\n/)
    .map((paragraph) => createElement("p", {}, paragraph));
}

export function createTextInput(properties) {
  return Object.assign(document.importNode(getElement("text-input").content.firstChild), properties);
}

/** Create a button labelled with the text of `key`. Without `onClick`, it submits its form. */
export function createButton(key, onClick, className = "primary") {
  const button = createElement("button", { type: onClick ? "button" : "submit", className }, getText(key));
  button.dataset.action = key;
  // The second click of a double click was aimed at the previous screen.
  button.onclick = (event) => (event.detail > 1 ? event.preventDefault() : void onClick?.());
  return button;
}

export function createActions(...buttons) {
  return createElement("div", { className: "actions" }, ...buttons);
}

export function createForm(onSubmit, ...children) {
  const form = createElement("form", { noValidate: true, autocomplete: "off" }, ...children);
  form.onsubmit = (event) => {
    event.preventDefault();
    onSubmit();
  };
  return form;
}

/** Show `name`, which is either a screen or the trial's form. That form is never replaced, so it keeps the focus. */
export function selectScreen(name) {
  document.body.dataset.screen = name;
  getElement("trial").hidden = !["trial", "waiting"].includes(name);
  getElement("screen").replaceChildren();
}

/** Show a screen. Its heading gets the focus, so that keys meant for the previous screen activate nothing. */
export function showScreen(name, title, ...children) {
  selectScreen(name);
  const heading = createElement("h1", { tabIndex: -1 }, title);
  getElement("screen").append(createElement("section", {}, heading, ...children));
  heading.focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** Show the text of `key`, on a screen of that name. */
export function showMessage(key, ...children) {
  showScreen(key, getText("title"), createParagraphs(getText(key)), ...children);
}

/** Prevent a held Enter, and one that confirms an IME composition, from submitting or activating anything. */
export function filterEnterKey(event) {
  // Safari fires compositionend before keydown, so there only keyCode 229 identifies the IME's Enter.
  if (event.key === "Enter" && (event.repeat || event.isComposing || event.keyCode === 229)) event.preventDefault();
}
