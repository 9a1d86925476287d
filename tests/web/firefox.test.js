// The page in Firefox. Playwright cannot drive Debian's Firefox ESR, so this uses Puppeteer.
import assert from "node:assert/strict";
import { test } from "node:test";

import { launch } from "puppeteer-core";

import { DESKTOP, GOLDEN_HASH, PAGE_URL, findProgram } from "./browser.js";

test("draws a lesson, survives a reload and gives the golden hash in Firefox", async () => {
  await using browser = await launch({
    browser: "firefox",
    executablePath: findProgram("firefox-esr"),
    defaultViewport: DESKTOP.viewport,
    extraPrefsFirefox: { "network.dns.disabled": true },
    timeout: 120_000,
  });
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(`${PAGE_URL}#lesson=1&step=1`);
  await page.locator("button[value=next]").click();
  await page.waitForFunction(() => mbsoup.request("describe", {}).frame > 10);
  await page.reload();
  await page.waitForSelector("body[data-busy]");
  assert.match(await page.$eval("#progress", (element) => element.textContent), /2 of/);
  const colourCount = await page.$eval("canvas", (canvas) => {
    const image = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height);
    return new Set(new Uint32Array(image?.data.buffer ?? new ArrayBuffer())).size;
  });
  assert.ok(colourCount > 50, `the scene has ${colourCount} colours`);
  assert.equal(await page.evaluate(() => mbsoup.computeGoldenHash()), GOLDEN_HASH);
});
