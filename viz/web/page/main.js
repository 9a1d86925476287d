// Connects the page to the laboratory, which holds all of the state and behaviour.
import { attachDialogs, showShareDialog } from "./dialogs.js";
import { getElement, setText } from "./dom.js";
import { Editor } from "./editor.js";
import { attachFileInput, downloadSavedFiles, uploadFiles } from "./files.js";
import { attachKeyboard } from "./keyboard.js";
import { FILE_DIRECTORY, Laboratory, RequestError } from "./laboratory.js";
import { attachPointer } from "./pointer.js";
import { SceneView } from "./scene.js";
import { createFileKey, loadFiles, loadState, saveFiles, saveState } from "./storage.js";
import { View, listShortcuts } from "./view.js";

const REFRESH_INTERVAL_MS = 100;
const SMALL_FILE_BYTES = 200_000; // in total
const SAVE_DELAY_MS = 400;
const STORAGE_WARNING = "This browser did not store your work, so a reload would lose it. Download the log to keep it.";

class Page {
  #laboratory;
  #scene;
  #editor;
  #view = new View(
    (command) => this.#apply(() => this.#laboratory.request("executeCommand", { command })),
    (key) => this.#handleKey(key),
  );
  /** @type {Description | undefined} */
  #description;
  /** The page's own messages, which last until the next input. */
  #errorText = "";
  #statusText = "";
  #refreshTime = 0;
  #saveTimer = 0;
  /** @type {[string, number[]][]} */
  #smallFiles = [];
  /** @type {string | undefined} */
  #fileKey;

  /** @param {Laboratory} laboratory */
  constructor(laboratory) {
    const canvas = getElement("scene", HTMLCanvasElement);
    this.#laboratory = laboratory;
    this.#editor = new Editor(laboratory, () =>
      this.#apply(() => {
        this.#dismissError();
        this.#saveFiles();
      }),
    );
    this.#scene = new SceneView(laboratory, canvas, (busy) => {
      if (document.body.dataset.busy === undefined) {
        performance.mark("first frame");
      }
      document.body.dataset.busy = String(busy);
      if (!busy || performance.now() > this.#refreshTime + REFRESH_INTERVAL_MS) {
        this.#refresh();
      }
    });
    attachDialogs(laboratory);
    attachFileInput((files) => this.#openFiles(files));
    attachKeyboard(
      (key) => this.#handleKey(key),
      () => (this.#description ? listShortcuts(this.#description).map(([key]) => key) : []),
    );
    attachPointer(canvas, (request) => {
      laboratory.request("handlePointer", request);
      this.#scene.requestFrame();
    });
    getElement("dismiss").onclick = () => this.#apply(() => this.#dismissError());
    getElement("share").addEventListener("click", () => {
      this.#apply(() => showShareDialog(laboratory.request("formatLink", {}).link));
    });
    // After a click, Space and the arrow keys go to the laboratory, and not to the clicked control.
    addEventListener("click", ({ detail, target }) => {
      if (
        detail > 0 &&
        target instanceof Element &&
        target.closest("main, header, #controls") &&
        !target.closest("select")
      ) {
        document.body.classList.add("pointer-input");
        canvas.focus({ preventScroll: true });
      }
    });
    addEventListener("keyup", ({ key }) => key === "Tab" && document.body.classList.remove("pointer-input"));
    addEventListener("hashchange", () => this.#apply(() => this.#openLink()));
    addEventListener("pagehide", () => this.#saveState());
    document.addEventListener("visibilitychange", () => this.#saveState());
  }

  /**
   * @param {import("./storage.js").StoredState | null} stored
   * @param {[string, Uint8Array][]} files
   */
  start(stored, files) {
    this.#apply(() => {
      if (stored === null) {
        this.#openLink();
        return;
      }
      this.#fileKey = stored.fileKey;
      for (const [path, contents] of [...files, ...stored.smallFiles]) {
        this.#laboratory.writeFile(path, new Uint8Array(contents));
      }
      this.#smallFiles = stored.smallFiles;
      this.#laboratory.request("restoreSession", { session: stored.session });
      this.#editor.state = stored.editor;
    });
  }

  /**
   * Runs something that the user asked for, and displays the outcome.
   * @param {() => void} operation
   */
  #apply(operation) {
    this.#errorText = this.#statusText = "";
    try {
      operation();
    } catch (error) {
      if (!(error instanceof RequestError)) {
        throw error;
      }
      this.#errorText = error.message;
    }
    downloadSavedFiles(this.#laboratory);
    this.#editor.refreshText();
    this.#refresh();
    this.#scene.requestFrame();
    clearTimeout(this.#saveTimer);
    this.#saveTimer = window.setTimeout(() => this.#saveState(), SAVE_DELAY_MS);
  }

  #refresh() {
    const description = this.#laboratory.request("describe", {});
    const message = this.#laboratory.removeDirectories(description.message);
    const hint = description.seeking ? "Computing…" : description.lesson ? "" : (description.hint ?? "");
    this.#description = description;
    this.#refreshTime = performance.now();
    this.#view.update(
      description,
      this.#errorText || (description.failed ? message : ""),
      this.#statusText || (description.failed ? "" : message) || hint,
    );
  }

  /** @param {string} key */
  #handleKey(key) {
    this.#apply(() => this.#laboratory.request("handleKey", { key }));
  }

  #dismissError() {
    if (this.#description?.failed) {
      this.#laboratory.request("handleKey", { key: "Escape" });
    }
  }

  #openLink() {
    this.#dismissError();
    this.#laboratory.request("openLink", { link: location.hash.slice(1) });
    this.#saveFiles();
  }

  /** @param {File[]} files */
  async #openFiles(files) {
    const [upload] = await Promise.allSettled([uploadFiles(this.#laboratory, files)]);
    this.#apply(() => {
      if (upload.status === "rejected") {
        this.#laboratory.request("executeCommand", { command: "close page" });
        throw upload.reason;
      }
      this.#laboratory.request("openFile", { path: upload.value });
      this.#saveFiles();
    });
  }

  #saveFiles() {
    /** @type {[string, Uint8Array][]} */
    const files = this.#laboratory.listFiles(FILE_DIRECTORY).map((path) => [path, this.#laboratory.readFile(path)]);
    let byteCount = 0;
    this.#smallFiles = files
      .toSorted((a, b) => a[1].length - b[1].length)
      .filter(([, contents]) => (byteCount += contents.length) <= SMALL_FILE_BYTES)
      .map(([path, contents]) => [path, [...contents]]);
    if (files.length > this.#smallFiles.length) {
      this.#fileKey ??= createFileKey();
      void saveFiles(this.#fileKey, files).then((isSaved) => isSaved || this.#warnOfStorage());
    }
  }

  #saveState() {
    if (document.body.dataset.crashed) {
      return;
    }
    const { session } = this.#laboratory.request("saveSession", {});
    if (
      !saveState({
        link: location.hash,
        session,
        fileKey: this.#fileKey,
        smallFiles: this.#smallFiles,
        editor: this.#editor.state,
      })
    ) {
      this.#warnOfStorage();
    }
  }

  #warnOfStorage() {
    this.#statusText = STORAGE_WARNING;
    this.#refresh();
  }
}

/**
 * Restoring the session would repeat the failure, so a reload starts from the link.
 * @param {unknown} error
 */
function showFatalError(error) {
  saveState(null);
  document.body.dataset.crashed = "true";
  getElement("error").hidden = false;
  setText(
    getElement("error-text"),
    `The laboratory stopped (${String(error)}). It needs a current browser with WebAssembly, and enough memory.`,
  );
  setText(getElement("dismiss"), "Restart");
  getElement("dismiss").onclick = () => location.reload();
}

addEventListener("error", (event) => event.error && showFatalError(event.error));
try {
  const state = loadState();
  const stored = state?.link === location.hash ? state : null;
  const [laboratory, files] = await Promise.all([Laboratory.load(), stored?.fileKey ? loadFiles(stored.fileKey) : []]);
  new Page(laboratory).start(stored, files);
  globalThis.mbsoup = laboratory;
} catch (error) {
  showFatalError(error);
  throw error;
}
