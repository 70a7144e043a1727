// The design's texts, and numbers in the design's language.

export const settings = JSON.parse(document.body.dataset.settings);

function createNumberFormat(options) {
  try {
    return new Intl.NumberFormat(document.documentElement.lang, options);
  } catch {
    return new Intl.NumberFormat("en", options); // Intl rejects some valid tags, such as private-use ones.
  }
}

const numberFormat = createNumberFormat({ useGrouping: false, maximumFractionDigits: 10 });
const twoDigitFormat = createNumberFormat({ minimumIntegerDigits: 2 });

export function formatNumber(value) {
  return numberFormat.format(value);
}

export function formatDuration(seconds) {
  return `${formatNumber(Math.floor(seconds / 60))}:${twoDigitFormat.format(seconds % 60)}`;
}

export function getText(key, values = {}) {
  return fillPlaceholders(settings.texts[key], values);
}

/** Replace each `{name}` that is in `values`. */
export function fillPlaceholders(text, values) {
  return text.replace(/\{(\w+)\}/g, (placeholder, name) => {
    const value = Object.hasOwn(values, name) ? values[name] : null;
    return typeof value === "number" ? formatNumber(value) : (value ?? placeholder);
  });
}

export function isBlank(text) {
  return /^[\s\p{Cc}\p{Cf}]*$/u.test(text);
}

/** Unicode encodes decimal digits in contiguous runs of ten, each of which starts at zero. */
function getDigitValue(digit) {
  let offset = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(digit.codePointAt(0) - offset - 1))) offset += 1;
  return offset % 10;
}

/** Return a number typed in any script as ASCII, or null if it is invalid or ambiguous, as "1,000" is. */
export function normaliseNumber(text) {
  const ascii = text
    .replace(/\p{Nd}/gu, getDigitValue)
    .replace(/\p{Cf}/gu, "")
    .replace(/^[−－]/, "-")
    .replace("．", ".")
    .replace("，", ",");
  const thousandsPattern = formatNumber(0.5).includes(",") ? /^-?[1-9]\d{0,2}\.\d{3}$/ : /^-?[1-9]\d{0,2},\d{3}$/;
  const number = ascii.replace(/[,٫]/, ".");
  return /^-?\d*\.?\d+$/.test(number) && !thousandsPattern.test(ascii) ? number : null;
}
