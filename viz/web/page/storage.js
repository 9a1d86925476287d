// Keeps a tab's state across a reload: the session in sessionStorage, and the user's files, which
// can be large, in IndexedDB.

const STATE_KEY = "mbsoup";
const STORE_NAME = "files";
const FILE_LIFETIME_MS = 30 * 24 * 3600 * 1000;

/**
 * @typedef {object} StoredState
 * @property {string} link the page's fragment; another one means that a new link was opened
 * @property {object} session
 * @property {string | undefined} fileKey
 * @property {[string, number[]][]} smallFiles newer than those in IndexedDB, whose writes a reload can interrupt
 * @property {import("./editor.js").EditorState} editor
 */

/** @returns {StoredState | null} */
export function loadState() {
  try {
    return JSON.parse(sessionStorage.getItem(STATE_KEY) ?? "null");
  } catch {
    return null; // storage is blocked, as in a sandboxed frame
  }
}

/**
 * Returns whether it was stored.
 * @param {StoredState | null} state
 */
export function saveState(state) {
  try {
    sessionStorage.removeItem(STATE_KEY);
    sessionStorage.setItem(STATE_KEY, JSON.stringify(state));
    return true;
  } catch {
    return false;
  }
}

/**
 * @template T
 * @param {(store: IDBObjectStore) => IDBRequest<T>} operation
 * @returns {Promise<T>}
 */
function runTransaction(operation) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(STATE_KEY);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE_NAME);
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(STORE_NAME, "readwrite");
      const request = operation(transaction.objectStore(STORE_NAME));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

/** Keys start with the time, so that old records form a range. */
export const createFileKey = () => `${Date.now()}-${Math.random()}`;

/**
 * @param {string} key
 * @returns {Promise<[string, Uint8Array][]>} paths and contents
 */
export async function loadFiles(key) {
  return (await runTransaction((store) => store.get(key)).catch(() => undefined)) ?? [];
}

/**
 * Also deletes the files of tabs that were opened long ago. Returns whether they were stored.
 * @param {string} key
 * @param {[string, Uint8Array][]} files
 */
export function saveFiles(key, files) {
  return runTransaction((store) => {
    store.delete(IDBKeyRange.upperBound(String(Date.now() - FILE_LIFETIME_MS)));
    return store.put(files, key);
  }).then(
    () => true,
    () => false,
  );
}
