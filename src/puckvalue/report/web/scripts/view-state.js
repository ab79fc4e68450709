// State that Back and Forward restore but a link does not carry. It lives in the history entry.

/** @type {<T>(key: string, defaultValue: T) => T} */
export function readViewState(key, defaultValue) {
  return history.state?.[key] ?? defaultValue;
}

/** @type {(key: string, value: unknown) => void} */
export function writeViewState(key, value) {
  history.replaceState({ ...history.state, [key]: value }, "");
}
