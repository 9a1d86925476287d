// Shows the laboratory's description in the page's elements and dialogs.
import { Region, isOffered } from "./controls.js";
import { createElement, getElement, setText } from "./dom.js";
import { isBrowserKey } from "./keyboard.js";

/**
 * @param {Description} description
 * @returns {[string, string][]} each key and its help text
 */
export function listShortcuts(description) {
  const buttons = Object.values(description.regions)
    .flat()
    .filter(isOffered)
    .filter((control) => control.kind === "button");
  return [...new Map(buttons.flatMap(({ key, help }) => (key && !isBrowserKey(key) ? [[key, help ?? ""]] : [])))];
}

export class View {
  /** @type {Map<string, Region>} */
  #regions = new Map();
  #promptPrefix = "";
  #isFullScreen = false;
  /** @type {string | undefined} */
  #sidebarAction;

  /**
   * @param {(command: string) => void} execute
   * @param {(key: string) => void} handleKey
   */
  constructor(execute, handleKey) {
    for (const container of document.querySelectorAll("div")) {
      if (container.dataset.region !== undefined) {
        this.#regions.set(container.dataset.region, new Region(container, execute));
      }
    }
    for (const page of ["open", "help"]) {
      getElement(`${page}-dialog`).addEventListener("close", () => {
        if (document.body.dataset.page === page) {
          execute("close page");
        }
      });
    }
    const promptDialog = getElement("prompt-dialog", HTMLDialogElement);
    const prompt = getElement("prompt", HTMLInputElement);
    getElement("prompt-form").addEventListener("submit", () => {
      handleKey("Escape");
      if (prompt.value.trim() !== "") {
        execute(this.#promptPrefix + prompt.value);
      }
    });
    getElement("prompt-cancel").addEventListener("click", () => handleKey("Escape"));
    promptDialog.addEventListener("cancel", () => handleKey("Escape"));
    document.addEventListener("fullscreenchange", () => {
      if (document.fullscreenElement === null && this.#isFullScreen) {
        execute("windowed");
      }
    });
  }

  /**
   * @param {Description} description
   * @param {string} errorText empty for none
   * @param {string} statusText
   */
  update(description, errorText, statusText) {
    const { title, subtitle, lesson, speed } = description;
    document.title = `${lesson?.title ?? title} · mbsoup`;
    document.documentElement.dataset.theme = description.theme;
    document.body.classList.toggle("projector", description.projector === true);
    setText(getElement("title"), title);
    setText(getElement("subtitle"), subtitle);
    getElement("scene").ariaLabel = `${title}, ${subtitle}. ${description.hint ?? ""}`;
    const speedText = speed === 1 ? "" : speed > 1 ? `×${speed}  ·  ` : `×1/${1 / speed}  ·  `;
    setText(getElement("frame"), `${speedText}${description.frameLabel} ${description.frame}`);
    setText(getElement("status"), statusText);
    getElement("error").hidden = errorText === "";
    setText(getElement("error-text"), errorText);
    getElement("controls").hidden = !description.showControls;
    getElement("edit").hidden = !description.editable;
    this.#updateLesson(lesson);
    for (const [name, region] of this.#regions) {
      region.update(description.regions[name] ?? []);
    }
    this.#updateSidebar(description.regions.sidebar ?? []);
    this.#updateDialogs(description);
    this.#updateFullScreen(description.fullScreen);
  }

  /**
   * The keys for the window's sidebar tabs expand the corresponding sections.
   * @param {Control[]} tabs
   */
  #updateSidebar(tabs) {
    const action = tabs.filter((tab) => tab.kind === "button").find((tab) => tab.on)?.action;
    if (action !== this.#sidebarAction) {
      this.#sidebarAction = action;
      getElement("all-actions", HTMLDetailsElement).open = action === "show buttons";
      getElement("all-settings", HTMLDetailsElement).open = action === "show settings";
    }
  }

  /** @param {Description["lesson"]} lesson */
  #updateLesson(lesson) {
    document.body.classList.toggle("in-lesson", lesson !== null);
    getElement("lesson").hidden = lesson === null;
    setText(getElement("step-title"), lesson?.stepTitle ?? "");
    setText(getElement("caption"), lesson?.caption ?? "");
    setText(getElement("question"), lesson?.question ?? "");
    setText(getElement("feedback"), lesson?.feedback ?? "");
    setText(getElement("progress"), lesson ? `${lesson.title}  ·  ${lesson.step} of ${lesson.stepCount}` : "");
  }

  /** @param {Description} description */
  #updateDialogs(description) {
    // An error is displayed behind the dialogs.
    const page = description.failed ? "scene" : description.page;
    document.body.dataset.page = description.page;
    if (page === "help" && !getElement("help-dialog", HTMLDialogElement).open) {
      const rows = listShortcuts(description).map(([key, help]) =>
        createElement("div", createElement("dt", key), createElement("dd", help)),
      );
      getElement("keys").replaceChildren(...rows);
    }
    if (description.prompt !== undefined && !getElement("prompt-dialog", HTMLDialogElement).open) {
      this.#promptPrefix = description.prompt;
      setText(getElement("prompt-label"), description.prompt.trim() || "Command");
      getElement("prompt", HTMLInputElement).value = "";
    }
    const visibility = { open: page === "open", help: page === "help", prompt: description.prompt !== undefined };
    for (const [name, isVisible] of Object.entries(visibility)) {
      const dialog = getElement(`${name}-dialog`, HTMLDialogElement);
      if (isVisible && !dialog.open) {
        dialog.showModal();
      } else if (!isVisible) {
        dialog.close();
      }
    }
  }

  /** @param {boolean} isFullScreen */
  #updateFullScreen(isFullScreen) {
    if (isFullScreen === this.#isFullScreen || !document.fullscreenEnabled) {
      return;
    }
    this.#isFullScreen = isFullScreen;
    // The request is denied unless it follows a click or a key, as when a lesson makes it.
    (isFullScreen ? document.documentElement.requestFullscreen() : document.exitFullscreen()).catch(() => {});
  }
}
