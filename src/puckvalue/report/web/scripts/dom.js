// DOM construction. Strings become text nodes and are never parsed as HTML.

/**
 * @param {string} selector A tag name with optional classes, such as "div.panel.flush".
 * @param {Record<string, unknown>} attributes Keys that start with "on" set event handlers.
 *   Attributes whose value is null, undefined or false are omitted.
 * @param {Content[]} children
 */
export function createElement(selector, attributes = {}, ...children) {
  const [tagName, ...classNames] = selector.split(".");
  const element = document.createElement(tagName);
  if (classNames.length) element.classList.add(...classNames);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) Reflect.set(element, name, value);
    else if (value != null && value !== false)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...flattenContent(children));
  return element;
}

/** @type {(content: Content) => (Node | string)[]} */
export function flattenContent(content) {
  if (Array.isArray(content)) return content.flatMap(flattenContent);
  if (content == null || content === false) return [];
  return [typeof content === "number" ? String(content) : content];
}

/** @param {string} id */
export function requireElement(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`index.html has no element with id "${id}".`);
  return element;
}

/**
 * Load a classic script. Unlike fetch() and import(), this works on file:// URLs.
 * @param {string} src
 */
export function loadScript(src) {
  return new Promise((onload, reject) => {
    const onerror = () =>
      reject(new Error(`The file ${src} is missing. Copy the whole report directory.`));
    document.head.append(createElement("script", { src, onload, onerror }));
  });
}

/** @type {(fileName: string, url: string) => void} */
export function downloadFile(fileName, url) {
  createElement("a", { download: fileName, href: url }).click();
}
