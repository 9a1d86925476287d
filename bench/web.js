// node bench/web.js [LINK] [SECONDS]: the page's time to its first frame, and its frame rate, in
// headless Chromium at 1280 by 720. Run scripts/build-web first.
import { DESKTOP, PAGE_URL, launchChromium, withPage } from "../tests/web/browser.js";

const [link = "", seconds = "10"] = process.argv.slice(2);

await using browser = await launchChromium();
await withPage(browser, DESKTOP, `${PAGE_URL}#${link}`, async (page) => {
  const result = await page.evaluate(
    async (duration) => {
      const firstFrameMs = performance.getEntriesByName("first frame")[0]?.startTime ?? NaN;
      const waitForImage = () => /** @type {Promise<number>} */ (new Promise(requestAnimationFrame));
      const intervals = [];
      const start = await waitForImage();
      const startFrame = mbsoup.request("describe", {}).frame;
      let previous = start;
      while (previous - start < duration) {
        const time = await waitForImage();
        intervals.push(time - previous);
        previous = time;
      }
      return {
        firstFrameMs,
        imagesPerSecond: (1000 * intervals.length) / (previous - start),
        simulatedFramesPerSecond: (1000 * (mbsoup.request("describe", {}).frame - startFrame)) / (previous - start),
        longestIntervalMs: Math.max(...intervals),
      };
    },
    1000 * Number(seconds),
  );
  for (const [name, value] of Object.entries(result)) {
    console.log(`${name} ${value.toFixed(1)}`);
  }
});
