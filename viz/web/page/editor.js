// The editor for the open soup's setup, which holds its equations and settings.
import { getElement, setText } from "./dom.js";
import { RequestError } from "./laboratory.js";

/** @typedef {{ isOpen: boolean, draft: string | null }} EditorState */

export class Editor {
  #laboratory;
  #text = getElement("setup", HTMLTextAreaElement);
  #isOpen = false;
  /** The text has edits that have not been run. */
  #isModified = false;

  /**
   * @param {import("./laboratory.js").Laboratory} laboratory
   * @param {() => void} onOpenSetup
   */
  constructor(laboratory, onOpenSetup) {
    this.#laboratory = laboratory;
    const runSetup = () => {
      if (this.#runSetup()) {
        onOpenSetup();
        getElement("stage").scrollIntoView({ block: "nearest" });
      }
    };
    getElement("edit").addEventListener("click", () => {
      this.#setOpen(!this.#isOpen);
      getElement("editor").scrollIntoView({ block: "nearest" });
    });
    getElement("run-setup").addEventListener("click", runSetup);
    getElement("revert-setup").addEventListener("click", () => {
      this.#isModified = false;
      this.refreshText();
    });
    this.#text.addEventListener("input", () => (this.#isModified = true));
    this.#text.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        runSetup();
      }
    });
  }

  /** @returns {EditorState} */
  get state() {
    return { isOpen: this.#isOpen, draft: this.#isModified ? this.#text.value : null };
  }

  set state({ isOpen, draft }) {
    this.#isModified = draft !== null;
    this.#text.value = draft ?? "";
    this.#setOpen(isOpen);
  }

  /** Follows the running soup, unless that would discard edits. */
  refreshText() {
    if (this.#isOpen && !this.#isModified) {
      const { text } = this.#laboratory.request("formatSetup", {});
      if (text === "") {
        this.#setOpen(false);
      } else if (text !== this.#text.value) {
        this.#text.value = text;
      }
      setText(getElement("setup-error"), "");
    }
  }

  /** @param {boolean} isOpen */
  #setOpen(isOpen) {
    this.#isOpen = isOpen;
    getElement("editor").hidden = !isOpen;
    getElement("edit").ariaExpanded = String(isOpen);
    document.body.classList.toggle("editing", isOpen);
    this.refreshText();
  }

  /** Returns whether the text was accepted. */
  #runSetup() {
    try {
      this.#laboratory.request("openSetup", { text: this.#text.value });
    } catch (error) {
      if (!(error instanceof RequestError)) {
        throw error;
      }
      setText(getElement("setup-error"), this.#laboratory.removeDirectories(error.message));
      this.#selectLine(Number(/\bline (\d+)/.exec(error.message)?.[1]));
      return false;
    }
    this.#isModified = false;
    setText(getElement("setup-error"), "");
    return true;
  }

  /** @param {number} lineNumber 1-based */
  #selectLine(lineNumber) {
    const lines = this.#text.value.split("\n");
    const line = lines[lineNumber - 1];
    if (line !== undefined) {
      const end = lines.slice(0, lineNumber).join("\n").length;
      this.#text.setSelectionRange(end - line.length, end);
      this.#text.focus();
      this.#text.scrollTop = ((lineNumber - 4) * this.#text.scrollHeight) / lines.length;
    }
  }
}
