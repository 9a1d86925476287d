// Shapes text with the browser's fonts, for viz/web/text.c.

const canvas = document.createElement("canvas");

/**
 * @param {number} size
 * @param {boolean} bold
 */
function getContext(size, bold) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  context.font = `${bold ? "bold " : ""}${size}px "DejaVu Sans", Verdana, sans-serif`;
  return context;
}

/** @type {TextShaper} */
export const textShaper = {
  measureText: (text, size, bold) => getContext(size, bold).measureText(text).width,

  rasterizeText(text, size, bold, stride, height) {
    canvas.width = stride;
    canvas.height = height;
    const context = getContext(size, bold);
    // As in Pango, the first letter sets the direction of the line.
    context.direction = /^\P{L}*[\p{Script=Hebrew}\p{Script=Arabic}]/u.test(text) ? "rtl" : "ltr";
    context.textAlign = "left";
    context.fillText(text, size, 1.5 * size);
    const pixels = context.getImageData(0, 0, stride, height).data;
    return Uint8Array.from({ length: stride * height }, (_, index) => pixels[4 * index + 3] ?? 0);
  },
};
