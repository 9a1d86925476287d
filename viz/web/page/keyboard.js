// Forwards shortcuts to the laboratory, without taking the keys that the browser and its controls need.

const BROWSER_KEYS = ["Tab", "F5", "F6", "F11", "F12", "Ctrl+R", "Ctrl+L", "Ctrl+Q"];
const REPEATING_KEYS = [",", ".", "+", "=", "-"];

/** @param {string} key in the action table's spelling */
export const isBrowserKey = (key) => BROWSER_KEYS.includes(key);

/** @param {KeyboardEvent} event */
function getKeyName(event) {
  // Under a non-Latin layout, a letter shortcut is the key in the same position.
  const isOtherAlphabet = /^[^\p{Script=Latin}\P{L}]$/u.test(event.key) && event.code.startsWith("Key");
  const key = isOtherAlphabet ? event.code.slice(3) : event.key.replace(/^Arrow/, "");
  // AltGr reports both Ctrl and Alt.
  return (event.ctrlKey || event.metaKey) && !event.altKey
    ? `Ctrl+${event.shiftKey ? "Shift+" : ""}${key.toUpperCase()}`
    : key;
}

/**
 * @param {EventTarget | null} target
 * @param {string} key
 */
function isUsedByTarget(target, key) {
  if (!(target instanceof Element)) {
    return false;
  }
  return (
    target.matches("textarea, select, input:not([type=range]), dialog *, dialog") ||
    (target.matches("button, summary") && [" ", "Enter"].includes(key)) ||
    (target.matches("input") && ["Left", "Right", "Up", "Down", "Home", "End"].includes(key))
  );
}

/**
 * @param {(key: string) => void} handleKey
 * @param {() => string[]} getBoundKeys returns the keys of the current action table
 */
export function attachKeyboard(handleKey, getBoundKeys) {
  addEventListener("keydown", (event) => {
    const key = getKeyName(event);
    const boundKeys = getBoundKeys().map((name) => name.toUpperCase());
    const isNavigation = /^(Left|Right|Up|Down|PageUp|PageDown)$/.test(key);
    const isShortcut =
      [...key].length === 1 ||
      ["Escape", "Ctrl+O"].includes(key) ||
      boundKeys.includes(key.toUpperCase()) ||
      // Outside a lesson, these scroll the page.
      (isNavigation && document.body.classList.contains("in-lesson"));
    const isBrowserChord = event.altKey && !event.ctrlKey && (isNavigation || /^\w$/.test(key));
    if (isShortcut && !isBrowserKey(key) && !isBrowserChord && !isUsedByTarget(event.target, key)) {
      event.preventDefault();
      if (!event.repeat || REPEATING_KEYS.includes(key)) {
        handleKey(key);
      }
    }
  });
}
