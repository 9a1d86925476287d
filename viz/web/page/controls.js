// Turns the laboratory's lists of controls into elements, and keeps them up to date.
import { createElement, getElement, setText } from "./dom.js";
import { isBrowserKey } from "./keyboard.js";

/** Actions that have no meaning in a page. */
const OMITTED_ACTIONS = ["quit", "record", ...(document.fullscreenEnabled ? [] : ["full screen"])];

/** @type {Record<string, string>} data URLs by name */
const THUMBNAILS = JSON.parse(getElement("thumbnails").textContent);

/** @typedef {(command: string) => void} CommandHandler */

/**
 * An element and the function that updates it.
 * @template {Control} [T=Control]
 * @typedef {{ element: HTMLElement, update(control: T): void }} Widget
 */

/** @param {Control} control */
export const isOffered = (control) => control.kind !== "button" || !OMITTED_ACTIONS.includes(control.action ?? "");

/**
 * @param {ButtonControl} initial
 * @param {CommandHandler} execute
 * @returns {Widget<ButtonControl>}
 */
function createButton(initial, execute) {
  const label = createElement("span");
  const button = createElement("button", label);
  if (initial.key !== undefined && !isBrowserKey(initial.key)) {
    button.appendChild(createElement("kbd", initial.key)).ariaHidden = "true";
  }
  if (initial.detail !== undefined) {
    button.append(createElement("small", initial.detail));
  }
  button.addEventListener("click", () => execute(button.value));
  const thumbnail = THUMBNAILS[initial.thumbnail ?? ""];
  if (thumbnail !== undefined) {
    button.prepend(Object.assign(createElement("img"), { src: thumbnail, alt: "" }));
  }
  const lessonButton = createElement("button", "Lesson");
  lessonButton.value = initial.lesson ?? "";
  lessonButton.ariaLabel = `Lesson on ${initial.label}`;
  lessonButton.addEventListener("click", () => execute(lessonButton.value));
  return {
    element: initial.lesson === undefined ? button : createElement("article", button, lessonButton),
    update(control) {
      setText(label, control.label ?? "");
      button.value = control.command;
      // The label of Play changes, so it is not also announced as a toggle.
      if (control.action === "play") {
        button.classList.toggle("primary", control.on);
      } else {
        button.ariaPressed = control.on === undefined ? null : String(control.on);
      }
    },
  };
}

/**
 * @param {SliderControl} initial
 * @param {CommandHandler} execute
 * @returns {Widget<SliderControl>}
 */
function createSlider(initial, execute) {
  const input = createElement("input");
  const output = createElement("small");
  const marks = createElement("span");
  let isHeld = false;
  marks.className = "marks";
  input.type = "range";
  input.ariaLabel = initial.label ?? initial.heading;
  input.disabled = initial.command === undefined;
  input.addEventListener("input", () => execute(`${initial.command} ${input.value}`));
  input.addEventListener("pointerdown", () => (isHeld = true));
  for (const type of ["pointerup", "pointercancel", "change", "blur"]) {
    input.addEventListener(type, () => (isHeld = false));
  }
  return {
    element: createElement("label", initial.label ?? "", output, input, marks),
    update(control) {
      const fractions = (control.marks ?? []).map((mark) => (mark - control.min) / (control.max - control.min));
      marks.replaceChildren(
        ...fractions
          .filter((fraction) => fraction >= 0 && fraction <= 1)
          .map((fraction) => {
            const mark = createElement("span");
            mark.style.left = `${100 * fraction}%`;
            return mark;
          }),
      );
      setText(output, control.text ?? "");
      input.ariaValueText = control.text ?? null;
      if (!isHeld) {
        input.min = String(control.min);
        input.max = String(control.max);
        input.step = String(control.step);
        input.value = String(control.value ?? control.min);
      }
    },
  };
}

/**
 * @param {ChoiceControl} initial
 * @param {CommandHandler} execute
 * @returns {Widget<ChoiceControl>}
 */
function createChoice(initial, execute) {
  const select = createElement("select", ...initial.choices.map((choice) => new Option(choice, choice)));
  select.addEventListener("change", () => execute(`${initial.command} ${select.value}`));
  return {
    element: createElement("label", initial.label ?? "", select),
    update(control) {
      if (select.value !== control.text) {
        select.value = control.text;
      }
    },
  };
}

/**
 * @param {Control} control
 * @param {CommandHandler} execute
 * @returns {Widget}
 */
function createWidget(control, execute) {
  const widget =
    control.kind === "button"
      ? createButton(control, execute)
      : control.kind === "slider"
        ? createSlider(control, execute)
        : createChoice(control, execute);
  widget.element.title = control.help ?? "";
  return widget;
}

/**
 * Identifies a control across changes of its state.
 * @param {Control} control
 */
function getIdentity(control) {
  const name = control.kind === "button" ? (control.action ?? `${control.label} ${control.command}`) : control.command;
  return [control.heading, control.kind, name, control.help].join("\n");
}

export class Region {
  #container;
  #execute;
  /** @type {Map<string, Widget>} */
  #widgets = new Map();

  /**
   * @param {HTMLElement} container
   * @param {CommandHandler} execute
   */
  constructor(container, execute) {
    this.#container = container;
    this.#execute = execute;
  }

  /** @param {Control[]} allControls */
  update(allControls) {
    const controls = new Map(allControls.filter(isOffered).map((control) => [getIdentity(control), control]));
    if ([...controls.keys()].join() !== [...this.#widgets.keys()].join()) {
      this.#rebuild(controls);
    }
    for (const [identity, control] of controls) {
      this.#widgets.get(identity)?.update(control);
    }
  }

  /**
   * Reuses the elements that remain, and keeps the keyboard focus on them.
   * @param {Map<string, Control>} controls
   */
  #rebuild(controls) {
    const focused = document.activeElement;
    const previous = this.#widgets;
    /** @type {Map<string, HTMLElement>} */
    const groups = new Map();
    this.#widgets = new Map();
    for (const [identity, control] of controls) {
      const widget = previous.get(identity) ?? createWidget(control, this.#execute);
      const group = groups.get(control.heading) ?? createElement("div", createElement("h3", control.heading));
      group.role = "group";
      group.ariaLabel = control.heading;
      group.append(widget.element);
      groups.set(control.heading, group);
      this.#widgets.set(identity, widget);
    }
    this.#container.replaceChildren(...groups.values());
    if (focused instanceof HTMLElement && this.#container.contains(focused)) {
      focused.focus({ preventScroll: true });
    }
  }
}
