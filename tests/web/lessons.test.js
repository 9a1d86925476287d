// Every lesson step is drawn in the browser as `mbsoup render` draws it.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";

import { PNG } from "pngjs";

import { DESKTOP, PAGE_URL, PROGRAM, ROOT, describeLaboratory, launchChromium, withPage } from "./browser.js";

// The linear algebra and the mathematical functions round differently, which moves plotted lines by a
// fraction of a pixel.
const MAX_CHANNEL_DIFFERENCE = 32;
const MAX_DIFFERENT_FRACTION = 0.0002;

/** Receives both images of a step that differs. */
const OUTPUT_DIRECTORY = join(ROOT, "build/web/differences");
mkdirSync(OUTPUT_DIRECTORY, { recursive: true });

const browser = await launchChromium();
after(() => browser.close());

/** @type {(actual: PNG, expected: PNG) => number} */
function countDifferentPixels(actual, expected) {
  let count = 0;
  for (let offset = 0; offset < expected.data.length; offset += 4) {
    const getDifference = (/** @type {number} */ channel) =>
      Math.abs((actual.data[offset + channel] ?? 0) - (expected.data[offset + channel] ?? 0));
    count += Number(Math.max(getDifference(0), getDifference(1), getDifference(2)) > MAX_CHANNEL_DIFFERENCE);
  }
  return count;
}

/** @type {(page: import("playwright-core").Page, link: string) => Promise<Buffer>} */
async function renderInPage(page, link) {
  const url = await page.evaluate(
    (request) => {
      const canvas = Object.assign(document.createElement("canvas"), { width: request.width, height: request.height });
      canvas.getContext("2d")?.putImageData(mbsoup.getImageData(mbsoup.request("renderLink", request), request), 0, 0);
      return canvas.toDataURL();
    },
    { link, ...DESKTOP.viewport },
  );
  return Buffer.from(url.slice(url.indexOf(",") + 1), "base64");
}

for (const lesson of readdirSync(join(ROOT, "runs/lessons")).map((name) => basename(name, ".ini"))) {
  test(`lesson ${lesson} matches the native pictures`, async (context) => {
    await withPage(browser, DESKTOP, `${PAGE_URL}#lesson=${lesson}`, async (page) => {
      const stepCount = (await describeLaboratory(page)).lesson?.stepCount ?? 0;
      assert.ok(stepCount > 0);
      await page.evaluate(
        () =>
          mbsoup.request("openLink", { link: "preset=flow" }) && mbsoup.request("executeCommand", { command: "pause" }),
      );
      const counts = [];
      const limit = MAX_DIFFERENT_FRACTION * DESKTOP.viewport.width * DESKTOP.viewport.height;
      for (let step = 1; step <= stepCount; step++) {
        const nativePath = join(OUTPUT_DIRECTORY, `${lesson}-${step}-native.png`);
        const [actual] = await Promise.all([
          renderInPage(page, `lesson=${lesson}&step=${step}`),
          promisify(execFile)(PROGRAM, [
            "render",
            "--lesson",
            lesson,
            "--step",
            String(step),
            "--threads",
            "1",
            "--force",
            "--out",
            nativePath,
          ]),
        ]);
        const count = countDifferentPixels(PNG.sync.read(actual), PNG.sync.read(readFileSync(nativePath)));
        counts.push(count);
        if (count > limit) {
          writeFileSync(nativePath.replace(/native.png$/, "page.png"), actual);
        } else {
          rmSync(nativePath);
        }
      }
      context.diagnostic(`different pixels by step: ${counts.join(" ")}`);
      assert.ok(Math.max(...counts) <= limit, `different pixels by step: ${counts.join(" ")}; see ${OUTPUT_DIRECTORY}`);
    });
  });
}
