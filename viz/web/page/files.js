// Moves files between the browser and the laboratory's file system.
import { createElement, getElement } from "./dom.js";
import { DOWNLOAD_DIRECTORY, FILE_DIRECTORY, RequestError } from "./laboratory.js";

/** @typedef {import("./laboratory.js").Laboratory} Laboratory */

const MAX_UPLOAD_MIB = 256;
const DOWNLOAD_TIMEOUT_MS = 60_000;

/**
 * Downloads and removes the files that the laboratory has saved.
 * @param {Laboratory} laboratory
 */
export function downloadSavedFiles(laboratory) {
  for (const path of laboratory.listFiles(DOWNLOAD_DIRECTORY)) {
    const anchor = createElement("a");
    anchor.href = URL.createObjectURL(new Blob([laboratory.readFile(path)], { type: "application/octet-stream" }));
    anchor.download = path.slice(DOWNLOAD_DIRECTORY.length + 1);
    anchor.click();
    laboratory.removeFile(path);
    setTimeout(() => URL.revokeObjectURL(anchor.href), DOWNLOAD_TIMEOUT_MS);
  }
}

/**
 * Copies `files` to a new directory, so that they can refer to each other by name, and returns the
 * path of the one to open: a log or a lesson, if there is one.
 * @param {Laboratory} laboratory
 * @param {File[]} files
 */
export async function uploadFiles(laboratory, files) {
  if (files.reduce((total, file) => total + file.size, 0) > MAX_UPLOAD_MIB * 2 ** 20) {
    throw new RequestError(`the page opens at most ${MAX_UPLOAD_MIB} MiB at once; use 'mbsoup view' for larger files`);
  }
  const directory = `${FILE_DIRECTORY}/upload-${Date.now()}`;
  let selectedPath = "";
  for (const file of files) {
    const contents = await file.arrayBuffer().catch(() => {
      throw new RequestError(`cannot read ${file.name}`);
    });
    const path = `${directory}/${file.name}`;
    laboratory.writeFile(path, new Uint8Array(contents));
    if (selectedPath === "" || /\.log$/i.test(path) || /^\s*\[lesson\]/m.test(await file.slice(0, 4096).text())) {
      selectedPath = path;
    }
  }
  return selectedPath;
}

/** @param {(files: File[]) => void} openFiles */
export function attachFileInput(openFiles) {
  const picker = getElement("picker", HTMLInputElement);
  picker.addEventListener("change", () => {
    if (picker.files?.length) {
      openFiles([...picker.files]);
    }
    picker.value = "";
  });
  addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) {
      event.preventDefault();
    }
  });
  addEventListener("drop", (event) => {
    if (event.dataTransfer?.files.length) {
      event.preventDefault();
      openFiles([...event.dataTransfer.files]);
    }
  });
}
