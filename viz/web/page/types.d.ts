// The interface to the C code: viz/web/web.c handles the requests, and viz/lab/description.c writes
// the description.

interface ControlBase {
  heading: string;
  label?: string;
  help?: string;
}

interface ButtonControl extends ControlBase {
  kind: "button";
  command: string;
  /** The name of its entry in the action table. */
  action?: string;
  key?: string;
  detail?: string;
  /** The name of an image in viz/lab/thumbnails. */
  thumbnail?: string;
  /** The command that starts the scene's lesson. */
  lesson?: string;
  /** Present for a toggle. */
  on?: boolean;
}

interface SliderControl extends ControlBase {
  kind: "slider";
  /** Takes the value as its argument. Absent for a progress bar. */
  command?: string;
  min: number;
  max: number;
  step: number;
  value: number | null;
  text?: string;
  marks?: number[];
}

interface ChoiceControl extends ControlBase {
  kind: "choice";
  command: string;
  choices: string[];
  text: string;
}

type Control = ButtonControl | SliderControl | ChoiceControl;

interface Description {
  title: string;
  subtitle: string;
  hint?: string;
  message: string;
  failed: boolean;
  prompt?: string;
  page: "scene" | "help" | "open";
  theme: "dark" | "light";
  frame: number;
  frameLabel: string;
  speed: number;
  busy: boolean;
  seeking: boolean;
  fullScreen: boolean;
  showControls: boolean;
  projector?: boolean;
  editable: boolean;
  lesson: {
    title: string;
    stepTitle: string;
    caption: string;
    question?: string;
    feedback?: string;
    step: number;
    stepCount: number;
  } | null;
  regions: Record<string, Control[]>;
}

interface Size {
  width: number;
  height: number;
}

interface PaintedImage {
  /** The address of the RGBA pixels. */
  pixels: number;
  /** The rectangles that changed, as x, y, width and height. */
  damage: [number, number, number, number][];
}

interface PointerRequest {
  event: "press" | "drag" | "release" | "hover" | "wheel";
  x: number;
  y: number;
  notches?: number;
  secondary?: boolean;
}

/** Each request's arguments and response. */
interface Requests {
  updateFrame: [Size & { seconds: number; scale: number }, PaintedImage & { busy: boolean }];
  renderLink: [Size & { link: string }, PaintedImage];
  openLink: [{ link: string }, object];
  restoreSession: [{ session: object }, object];
  saveSession: [object, { session: object }];
  formatLink: [object, { link: string }];
  formatSetup: [object, { text: string }];
  openSetup: [{ text: string }, object];
  openFile: [{ path: string }, object];
  describe: [object, Description];
  executeCommand: [{ command: string }, object];
  handleKey: [{ key: string }, object];
  handlePointer: [PointerRequest, object];
}

interface TextShaper {
  measureText(text: string, size: number, bold: boolean): number;
  rasterizeText(text: string, size: number, bold: boolean, stride: number, height: number): Uint8Array;
}

interface EmscriptenModule {
  HEAPU8: Uint8Array<ArrayBuffer>;
  FS: {
    chdir(path: string): void;
    mkdirTree(path: string): void;
    readdir(path: string): string[];
    readFile(path: string): Uint8Array<ArrayBuffer>;
    writeFile(path: string, data: Uint8Array): void;
    unlink(path: string): void;
    stat(path: string): { mode: number };
    isDir(mode: number): boolean;
  };
  UTF8ToString(address: number): string;
  stringToNewUTF8(text: string): number;
  _mbs_web_handle_request(request: number): void;
  _mbs_web_get_response(): number;
  _mbs_web_print_golden_hash(): void;
}

declare module "emscripten-laboratory" {
  export default function createModule(options: {
    wasmBinary: ArrayBuffer;
    locateFile(name: string): string;
    print(line: string): void;
    textShaper: TextShaper;
  }): Promise<EmscriptenModule>;
}

/** For scripts and the browser's console. */
declare var mbsoup: import("./laboratory.js").Laboratory;

// The scope of viz/web/imports.js.
declare function addToLibrary(functions: object): void;
declare function UTF8ToString(address: number): string;
declare const HEAPU8: Uint8Array;
declare const Module: { textShaper: TextShaper };
