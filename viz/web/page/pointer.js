// Translates mouse, pen and touch input on the scene into the laboratory's pointer events. Two
// fingers act as the wheel and the secondary button, which zoom and pan.

/** In CSS pixels. A finger that moves less than this has tapped. */
const TAP_TOLERANCE = 10;
const ZOOM_PER_NOTCH = 1.15;
const PIXELS_PER_NOTCH = 100;

/** @typedef {{ clientX: number, clientY: number }} Point */

/** @type {(a: Point, b: Point) => number} */
const getDistance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

/** @type {(a: Point, b: Point) => Point} */
const getMidpoint = (a, b) => ({ clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2 });

/**
 * @param {HTMLCanvasElement} canvas
 * @param {(request: PointerRequest) => void} handlePointer
 */
export function attachPointer(canvas, handlePointer) {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  let secondary = false;
  let isTap = false;

  /** @type {(event: PointerRequest["event"], point: Point, notches?: number) => void} */
  const send = (event, point, notches = 0) => {
    const bounds = canvas.getBoundingClientRect();
    const x = ((point.clientX - bounds.left) * canvas.width) / bounds.width;
    const y = ((point.clientY - bounds.top) * canvas.height) / bounds.height;
    handlePointer({ event, x, y, notches, secondary });
  };

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    const [first] = pointers.values();
    pointers.set(event.pointerId, event);
    secondary = first !== undefined || event.button !== 0;
    isTap = first === undefined && event.pointerType === "touch";
    send("press", first === undefined ? event : getMidpoint(first, event));
  });

  canvas.addEventListener("pointermove", (event) => {
    const previous = pointers.get(event.pointerId);
    if (previous === undefined) {
      if (event.pointerType !== "touch") {
        send("hover", event);
      }
      return;
    }
    isTap &&= getDistance(previous, event) < TAP_TOLERANCE;
    if (isTap) {
      return;
    }
    pointers.set(event.pointerId, event);
    const other = [...pointers.values()].find((point) => point !== event);
    if (other === undefined) {
      send("drag", event);
    } else if (pointers.size === 2) {
      const ratio = Math.max(getDistance(event, other), 1) / Math.max(getDistance(previous, other), 1);
      send("drag", getMidpoint(event, other));
      send("wheel", getMidpoint(event, other), Math.log(ratio) / Math.log(ZOOM_PER_NOTCH));
    }
  });

  // Lifting any finger ends the gesture.
  canvas.addEventListener("lostpointercapture", (event) => {
    const last = pointers.get(event.pointerId);
    if (last !== undefined) {
      pointers.clear();
      send("release", last);
    }
  });

  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      send("wheel", event, -event.deltaY / (event.deltaMode === event.DOM_DELTA_PIXEL ? PIXELS_PER_NOTCH : 3));
    },
    { passive: false },
  );
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}
