// Opens the built page in the system's Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const ROOT = resolve(import.meta.dirname, "../..");
export const PROGRAM = resolve(ROOT, "build/mbsoup");
export const PAGE_PATH = resolve(ROOT, "build/web/index.html");
export const PAGE_URL = pathToFileURL(PAGE_PATH).href;
export const GOLDEN_HASH = readFileSync(resolve(ROOT, "tests/data/golden.txt"), "utf8").trim();

export const DESKTOP = { viewport: { width: 1280, height: 720 } };
export const PHONE = { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };

const TIMEOUT_MS = 120_000;

/** @param {string} name */
export const findProgram = (name) => execFileSync("which", [name], { encoding: "utf8" }).trim();

export const launchChromium = () =>
  chromium.launch({
    executablePath: findProgram("chromium"),
    chromiumSandbox: process.getuid?.() !== 0,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });

/**
 * Opens `url` in a new profile, runs `body`, and checks that the page logged no error and made no request.
 * @param {import("playwright-core").Browser} browser
 * @param {import("playwright-core").BrowserContextOptions} device
 * @param {string} url
 * @param {(page: Page) => Promise<void>} body
 */
export async function withPage(browser, device, url, body) {
  const context = await browser.newContext(device);
  try {
    context.setDefaultTimeout(TIMEOUT_MS);
    const page = await context.newPage();
    /** @type {string[]} */
    const problems = [];
    const crash = Promise.withResolvers();
    page.on("pageerror", crash.reject);
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("request", (request) => request.isNavigationRequest() || problems.push(`requested ${request.url()}`));
    await Promise.race([
      crash.promise,
      page
        .goto(url)
        .then(() => waitForFrame(page))
        .then(() => body(page)),
    ]);
    assert.deepEqual(problems, []);
  } finally {
    await context.close();
  }
}

/** @param {Page} page */
export const waitForFrame = (page) => page.locator("body[data-busy]").waitFor();

/**
 * Waits until playback and the analyses have stopped.
 * @param {Page} page
 */
export async function waitUntilIdle(page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  await page.locator("body[data-busy=false]").waitFor();
}

/** @param {Page} page */
export const describeLaboratory = (page) => page.evaluate(() => mbsoup.request("describe", {}));

/**
 * Runs commands as a user would type them, each to completion, and leaves playback paused.
 * @param {Page} page
 * @param {string[]} commands
 */
export async function typeCommands(page, ...commands) {
  for (const command of ["pause", ...commands]) {
    await page.locator("#scene").press("/");
    await page.locator("#prompt").fill(command);
    await page.keyboard.press("Enter");
    if (!command.startsWith("open ")) {
      await waitUntilIdle(page);
    }
  }
}
