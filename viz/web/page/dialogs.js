// The Share dialog, and the self-check and licences in the Help dialog.
import { getElement, readEmbeddedData, setText } from "./dom.js";

/** @param {string} fragment */
export function showShareDialog(fragment) {
  const url = new URL(location.href);
  url.hash = fragment;
  getElement("link", HTMLInputElement).value = url.href;
  setText(getElement("copy-result"), "");
  setText(
    getElement("share-note"),
    url.protocol === "file:"
      ? "This page is a file on your device. Others can add the part from # onwards to the address of their own copy."
      : "The link opens this lesson step, or this scene from its start with the same seed, settings and equations.",
  );
  getElement("share-dialog", HTMLDialogElement).showModal();
}

async function copyLink() {
  const input = getElement("link", HTMLInputElement);
  input.select();
  // The clipboard is unavailable over plain HTTP and in some frames.
  try {
    await navigator.clipboard.writeText(input.value);
    setText(getElement("copy-result"), "Copied.");
  } catch {
    setText(getElement("copy-result"), "The link is selected; copy it with the keyboard or the menu.");
  }
}

/** @param {import("./laboratory.js").Laboratory} laboratory */
export function attachDialogs(laboratory) {
  getElement("copy").addEventListener("click", copyLink);
  const selfCheck = getElement("self-check");
  selfCheck.addEventListener("click", () => {
    const hash = laboratory.computeGoldenHash();
    setText(
      getElement("self-check-result"),
      hash === selfCheck.dataset.expected
        ? `Hash ${hash}: a seed gives the same soup here as in the native program.`
        : `Hash ${hash} differs from the native program's ${selfCheck.dataset.expected}.`,
    );
  });
  getElement("licences").addEventListener("toggle", async () => {
    setText(getElement("notice-text"), await readEmbeddedData("notices").text());
  });
}
