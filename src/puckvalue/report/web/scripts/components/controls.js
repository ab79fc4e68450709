// Form controls whose values are stored in the URL's query.

import { METADATA } from "../data.js";
import { createElement } from "../dom.js";
import { QUERY_CHANGE_EVENT, updateQueryParameters } from "../routes.js";

function dispatchQueryChange() {
  dispatchEvent(new Event(QUERY_CHANGE_EVENT));
}

/**
 * Create a handler that stores a control's value in the query parameter named by its id.
 * @type {(onChange: () => void) => (event: {target: HTMLInputElement}) => void}
 */
function createInputHandler(onChange) {
  return ({ target }) => {
    updateQueryParameters({ [target.id]: target.value });
    onChange();
  };
}

/** @type {(label: string, control: HTMLElement) => HTMLElement} */
function renderField(label, control) {
  return createElement("label", {}, createElement("span", {}, label), control);
}

/**
 * @param {string} label
 * @param {string} parameterName The query parameter that stores the selection.
 * @param {SelectOption[]} options
 * @param {string | undefined} selectedValue
 * @param {() => void} onChange By default, the whole page is rendered again.
 */
export function renderSelect(
  label,
  parameterName,
  options,
  selectedValue,
  onChange = dispatchQueryChange,
) {
  const optionElements = options.map(([value, text]) =>
    createElement("option", { value, selected: value === selectedValue }, text),
  );
  const onchange = createInputHandler(onChange);
  return renderField(
    label,
    createElement("select", { id: parameterName, onchange }, optionElements),
  );
}

/** @param {Season} season */
export function renderSeasonSelect(season, seasons = METADATA.seasons) {
  return renderSelect(
    "Season",
    "season",
    seasons.map(({ key, label }) => [key, label]),
    season.key,
  );
}

/**
 * Create options labelled by their values, after an empty option if `emptyLabel` is given.
 * @type {(values: string[], emptyLabel?: string) => SelectOption[]}
 */
export function createOptions(values, emptyLabel) {
  /** @type {SelectOption[]} */
  const options = values.map((value) => [value, value]);
  return emptyLabel ? [["", emptyLabel], ...options] : options;
}

/**
 * Return `requestedValue` if it is among `options`, and otherwise the first option's value.
 * @type {(options: SelectOption[], requestedValue: string | undefined) => string}
 */
export function resolveOption(options, requestedValue) {
  return (options.find(([value]) => value === requestedValue) ?? options[0])?.[0];
}

/**
 * Render an input whose value is stored in the query parameter `attributes.id`.
 * @type {(label: string, attributes: Record<string, unknown>, onChange: () => void) => HTMLElement}
 */
export function renderInput(label, attributes, onChange) {
  return renderField(
    label,
    createElement("input", { ...attributes, oninput: createInputHandler(onChange) }),
  );
}

/** @param {Content[]} controls */
export function renderFilters(...controls) {
  return createElement("div.controls.filters", {}, controls);
}
