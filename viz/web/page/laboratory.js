// The WebAssembly laboratory, and its in-memory file system.
import createModule from "emscripten-laboratory";

import { readEmbeddedData } from "./dom.js";
import { textShaper } from "./text.js";

export const FILE_DIRECTORY = "/files";
export const DOWNLOAD_DIRECTORY = "/downloads";

/** The laboratory rejected a request; the message is for the user. */
export class RequestError extends Error {}

export class Laboratory {
  #module;
  #output;

  /**
   * @param {EmscriptenModule} module
   * @param {string[]} output receives the lines of standard output
   */
  constructor(module, output) {
    this.#module = module;
    this.#output = output;
    module.FS.mkdirTree(FILE_DIRECTORY);
    module.FS.mkdirTree(DOWNLOAD_DIRECTORY);
    module.FS.chdir(DOWNLOAD_DIRECTORY);
  }

  static async load() {
    /** @type {string[]} */
    const output = [];
    const module = await createModule({
      wasmBinary: await readEmbeddedData("wasm").arrayBuffer(),
      locateFile: (name) => name,
      print: (line) => output.push(line),
      textShaper,
    });
    return new Laboratory(module, output);
  }

  /**
   * @template {keyof Requests} Name
   * @param {Name} name
   * @param {Requests[Name][0]} parameters
   * @returns {Requests[Name][1]}
   */
  request(name, parameters) {
    const module = this.#module;
    module._mbs_web_handle_request(module.stringToNewUTF8(JSON.stringify({ name, ...parameters })));
    const response = JSON.parse(module.UTF8ToString(module._mbs_web_get_response()));
    if ("error" in response) {
      throw new RequestError(response.error);
    }
    return response;
  }

  /**
   * Returns a view of the pixels, valid until the next request.
   * @param {PaintedImage} image
   * @param {Size} size
   */
  getImageData(image, { width, height }) {
    return new ImageData(new Uint8ClampedArray(this.#module.HEAPU8.buffer, image.pixels, 4 * width * height), width);
  }

  /**
   * Leaves only the file names in a message, since the directories exist only in memory.
   * @param {string} message
   */
  removeDirectories(message) {
    return message.replace(new RegExp(`(${FILE_DIRECTORY}(/upload-\\d+)?|${DOWNLOAD_DIRECTORY})/`, "g"), "");
  }

  computeGoldenHash() {
    this.#module._mbs_web_print_golden_hash();
    return this.#output.pop() ?? "";
  }

  /**
   * Lists the paths of the files under `directory`.
   * @param {string} directory
   * @returns {string[]}
   */
  listFiles(directory) {
    const { FS } = this.#module;
    return FS.readdir(directory)
      .filter((name) => name !== "." && name !== "..")
      .map((name) => `${directory}/${name}`)
      .flatMap((path) => (FS.isDir(FS.stat(path).mode) ? this.listFiles(path) : [path]));
  }

  /** @param {string} path */
  readFile(path) {
    return this.#module.FS.readFile(path);
  }

  /**
   * @param {string} path
   * @param {Uint8Array} data
   */
  writeFile(path, data) {
    this.#module.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    this.#module.FS.writeFile(path, data);
  }

  /** @param {string} path */
  removeFile(path) {
    this.#module.FS.unlink(path);
  }
}
