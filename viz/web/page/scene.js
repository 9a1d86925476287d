// The animation loop. It stops while the laboratory is idle.

/** Limits the cost of painting on a dense or large screen. */
const MAX_PIXEL_COUNT = 1920 * 1080;
const MAX_PIXEL_RATIO = 2;
/** In layout units: the scene's area in the native window, and the least width that scenes support. */
const REFERENCE_AREA = 1040 * 580;
const MIN_WIDTH = 480;
const MIN_SCALE = 0.8;

export class SceneView {
  #laboratory;
  #canvas;
  #context;
  #onFrame;
  #geometry = { width: 1, height: 1, scale: 1 };
  #isScheduled = false;
  /** @type {number | undefined} */
  #previousTime;

  /**
   * @param {import("./laboratory.js").Laboratory} laboratory
   * @param {HTMLCanvasElement} canvas
   * @param {(busy: boolean) => void} onFrame
   */
  constructor(laboratory, canvas, onFrame) {
    this.#laboratory = laboratory;
    this.#canvas = canvas;
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
    this.#onFrame = onFrame;
    this.#measure();
    new ResizeObserver(() => {
      this.#measure();
      this.requestFrame();
    }).observe(canvas);
  }

  requestFrame() {
    if (!this.#isScheduled) {
      this.#isScheduled = true;
      requestAnimationFrame((time) => this.#drawFrame(time));
    }
  }

  #measure() {
    const bounds = this.#canvas.getBoundingClientRect();
    const width = Math.max(bounds.width, 64);
    const height = Math.max(bounds.height, 64);
    const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO, Math.sqrt(MAX_PIXEL_COUNT / (width * height)));
    const scale = Math.min(Math.max(Math.sqrt((width * height) / REFERENCE_AREA), MIN_SCALE), width / MIN_WIDTH);
    this.#geometry = { width: Math.round(width * ratio), height: Math.round(height * ratio), scale: scale * ratio };
  }

  /** @param {number} time */
  #drawFrame(time) {
    const seconds = this.#previousTime === undefined ? 1 / 60 : Math.min((time - this.#previousTime) / 1000, 0.25);
    const geometry = this.#geometry;
    const frame = this.#laboratory.request("updateFrame", { seconds, ...geometry });
    if (this.#canvas.width !== geometry.width || this.#canvas.height !== geometry.height) {
      this.#canvas.width = geometry.width;
      this.#canvas.height = geometry.height;
    }
    const image = this.#laboratory.getImageData(frame, geometry);
    for (const rect of frame.damage) {
      this.#context.putImageData(image, 0, 0, ...rect);
    }
    this.#isScheduled = false;
    this.#previousTime = frame.busy ? time : undefined;
    if (frame.busy) {
      this.requestFrame();
    }
    this.#onFrame(frame.busy);
  }
}
