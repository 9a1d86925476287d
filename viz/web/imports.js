// Emscripten library: the functions that text.c imports. The page supplies Module.textShaper.
addToLibrary({
  mbs_page_measure_text__deps: ["$UTF8ToString"],
  /** @type {(text: number, size: number, bold: number) => number} */
  mbs_page_measure_text: (text, size, bold) => Module.textShaper.measureText(UTF8ToString(text), size, bold !== 0),
  mbs_page_rasterize_text__deps: ["$UTF8ToString"],
  /** @type {(text: number, size: number, bold: number, mask: number, stride: number, height: number) => void} */
  mbs_page_rasterize_text: (text, size, bold, mask, stride, height) => {
    HEAPU8.set(Module.textShaper.rasterizeText(UTF8ToString(text), size, bold !== 0, stride, height), mask);
  },
});
