// The page, driven by mouse, keyboard and touch.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { PNG } from "pngjs";

import {
  DESKTOP,
  GOLDEN_HASH,
  PAGE_PATH,
  PAGE_URL,
  PHONE,
  PROGRAM,
  describeLaboratory,
  launchChromium,
  typeCommands,
  waitForFrame,
  waitUntilIdle,
  withPage,
} from "./browser.js";

/** @typedef {import("playwright-core").Page} Page */

const browser = await launchChromium();
after(() => browser.close());

/** @type {(page: Page, command: string) => import("playwright-core").Locator} */
const findButton = (page, command) => page.locator(`button[value="${command}"]`).filter({ visible: true }).first();

/** @type {(page: Page, selector: string) => Promise<string>} */
const readText = async (page, selector) => (await page.locator(selector).textContent()) ?? "";

/** @type {(page: Page) => Promise<string>} */
const readCommands = (page) => page.evaluate(() => JSON.stringify(mbsoup.request("saveSession", {})));

/** @type {(page: Page, command: string) => Promise<Buffer>} */
async function downloadFile(page, command) {
  const [download] = await Promise.all([page.waitForEvent("download"), typeCommands(page, command)]);
  assert.equal(await readText(page, "#status"), `Saved ${download.suggestedFilename()}`);
  return readFileSync(await download.path());
}

/** @param {Page} page */
async function readShareLink(page) {
  await page.getByRole("button", { name: "Share" }).click();
  const link = await page.locator("#link").inputValue();
  await page.keyboard.press("Escape");
  return link;
}

/** @param {Page} page */
async function reloadPage(page) {
  await page.reload();
  await waitForFrame(page);
}

/** @param {Page} page */
async function getSceneBounds(page) {
  const bounds = await page.locator("#scene").boundingBox();
  assert.ok(bounds);
  return bounds;
}

test("gives the golden hash from a static host, and shows its licences", async () => {
  await using server = createServer((_, response) =>
    response.setHeader("Content-Type", "text/html").end(readFileSync(PAGE_PATH)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await withPage(browser, DESKTOP, `http://127.0.0.1:${port}/`, async (page) => {
    await typeCommands(page);
    await findButton(page, "help").click();
    await page.locator("#self-check").click();
    assert.match(await readText(page, "#self-check-result"), new RegExp(`^Hash ${GOLDEN_HASH}: `));
    await page.getByText("Licences and notices").click();
    await page.locator("#notice-text", { hasText: "Debian source package gsl" }).waitFor();
  });
});

test("opens every scene", async () => {
  await withPage(browser, DESKTOP, PAGE_URL, async (page) => {
    await findButton(page, "browse").click();
    const commands = await page
      .locator("#open-dialog button[value^=open]")
      .evaluateAll((buttons) => buttons.map((button) => button.getAttribute("value") ?? ""));
    assert.ok(commands.length >= 15);
    for (const command of commands) {
      await findButton(page, command).click();
      await page.waitForFunction(
        () => mbsoup.request("describe", {}).frame > 0 || mbsoup.request("describe", {}).failed,
      );
      assert.equal(await readText(page, "#error-text"), "", command);
      await findButton(page, "browse").click();
    }
  });
});

test("takes the mouse, and its log replays natively to the same state", async () => {
  await withPage(browser, DESKTOP, `${PAGE_URL}#preset=lantern&seed=7`, async (page) => {
    await typeCommands(page, "frame 100", "tool stir");
    const { x, y, width, height } = await getSceneBounds(page);
    await page.mouse.move(x + 0.25 * width, y + 0.5 * height);
    await page.mouse.down();
    await page.mouse.move(x + 0.35 * width, y + 0.5 * height, { steps: 4 });
    await page.mouse.up();
    await page.mouse.wheel(0, -200);
    await findButton(page, "lesion sensory").click();
    await page.getByText("All settings").click();
    await page.locator("#all-settings").getByRole("slider", { name: "noise", exact: true }).click();
    await typeCommands(page, "frame 130");
    const log = await downloadFile(page, "save log");
    for (const pattern of [/^stir /m, /^view /m, /^lesion sensory \d/m, /^set soup.noise /m]) {
      assert.match(log.toString(), pattern);
    }
    const state = await downloadFile(page, "save state");
    using directory = mkdtempDisposableSync(join(tmpdir(), "mbsoup-"));
    writeFileSync(join(directory.path, "page.log"), log);
    execFileSync(PROGRAM, ["render", "page.log", "--do", "save state", "--out", "page.png"], { cwd: directory.path });
    assert.equal(state.toString(), readFileSync(join(directory.path, "lantern-seed7-frame130.csv"), "utf8"));
    assert.equal(PNG.sync.read(await downloadFile(page, "save picture")).width, Math.round(width));
  });
});

test("works by keyboard alone, with named controls and an announced caption", async () => {
  await withPage(browser, DESKTOP, `${PAGE_URL}#lesson=1&step=1`, async (page) => {
    const firstCaption = await readText(page, "[aria-live] #caption");
    await page.keyboard.press("PageDown");
    assert.match(await readText(page, "#progress"), /2 of/);
    await page.keyboard.press("ArrowLeft");
    assert.equal(await readText(page, "#caption"), firstCaption);
    for (let count = 0; count < 30 && (await page.locator("button[value=next]:focus").count()) === 0; count++) {
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
    assert.match(await readText(page, "#progress"), /2 of/);
    await typeCommands(page, "leave lesson", "seed 41");
    // N under a Russian layout.
    await page.locator("#scene").dispatchEvent("keydown", { key: "т", code: "KeyN", bubbles: true });
    assert.match(await readText(page, "#subtitle"), /seed 42$/);
    await page.getByText("All controls").press("Enter");
    await page.getByText("All settings").press("Enter");
    const tree = await page.locator("body").ariaSnapshot();
    assert.match(tree, /button "Play"/);
    assert.doesNotMatch(tree, /- (button|slider|combobox|img)(?! ")/);
  });
});

test("takes touch on a phone", async () => {
  await withPage(browser, PHONE, PAGE_URL, async (page) => {
    await findButton(page, "pause").tap();
    await typeCommands(page, "frame 100");
    const { x, y, width, height } = await getSceneBounds(page);
    const devtools = await page.context().newCDPSession(page);
    /** @param {number[][]} positions each finger's offset from the centre of the soup, at each instant */
    const moveFingers = async (positions) => {
      for (const [index, offsets] of positions.entries()) {
        const touchPoints = offsets.map((offset, id) => ({ id, x: x + width / 2 + offset, y: y + height / 4 }));
        await devtools.send("Input.dispatchTouchEvent", {
          type: index === 0 ? "touchStart" : "touchMove",
          touchPoints,
        });
      }
      await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
      await waitUntilIdle(page);
    };
    await moveFingers([
      [-20, 20],
      [-40, 40],
      [-80, 80],
    ]);
    const extents = [...(await readCommands(page)).matchAll(/view \S+ \S+ ([\d.]+)/g)].map((match) => Number(match[1]));
    assert.ok(Math.abs((extents[0] ?? 0) / (extents.at(-1) ?? 0) - 4) < 0.2, `half-extents ${extents}`);
    await typeCommands(page, "tool stir");
    await page.evaluate(() => scrollTo(0, 0));
    await moveFingers([[-30], [0], [30]]);
    assert.match(await readCommands(page), /\\nstir /);
    await findButton(page, "lesion sensory").tap();
    assert.match(await readCommands(page), /lesion sensory \d/);
    await findButton(page, "lesson").tap();
    await findButton(page, "next").tap();
    assert.match(await readText(page, "#progress"), /2 of/);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
    for (const button of await page.getByRole("button").all()) {
      const bounds = await button.boundingBox();
      assert.ok(bounds && Math.min(bounds.width, bounds.height) >= 44, `${await button.textContent()} is too small`);
    }
  });
});

test("shares a scene, a lesson step and an edited model", async () => {
  await withPage(browser, DESKTOP, `${PAGE_URL}#lesson=2&step=1`, async (page) => {
    await findButton(page, "next").click();
    assert.equal(await readShareLink(page), `${PAGE_URL}#lesson=2&step=2`);
    await typeCommands(page, "open lantern seed=7", "pause", "set soup.noise 0.25");
    assert.equal(await readShareLink(page), `${PAGE_URL}#preset=lantern&seed=7&soup.noise=0.25`);

    await page.getByRole("button", { name: "Edit" }).click();
    assert.match(await page.locator("#setup").inputValue(), /noise = 0.25/);
    await page.locator("#setup").fill("[soup]\nparticles = many\n");
    await page.keyboard.press("Control+Enter");
    assert.match(await readText(page, "#setup-error"), /line 2.*many/);
    assert.equal(await readText(page, "#title"), "lantern");

    const setup = "# שלום 日本語 <b>\n[soup]\nparticles = 40\n";
    await page.locator("#setup").fill(setup);
    await page.locator("#run-setup").click();
    await typeCommands(page, "reset", "frame 20");
    const expected = await downloadFile(page, "save state");
    await withPage(browser, DESKTOP, await readShareLink(page), async (recipient) => {
      await typeCommands(recipient, "reset", "frame 20");
      assert.deepEqual(await downloadFile(recipient, "save state"), expected);
      await recipient.getByRole("button", { name: "Edit" }).click();
      assert.equal(await recipient.locator("#setup").inputValue(), setup);
    });
  });
});

test("reruns edited equations at once", async () => {
  await withPage(browser, DESKTOP, `${PAGE_URL}#preset=vicsek`, async (page) => {
    await page.getByRole("button", { name: "Edit" }).click();
    const original = await page.locator("#setup").inputValue();
    await page.locator("#setup").fill(original.replace(/^dp\/dt = .*/m, "dp/dt = sped * u"));
    await page.keyboard.press("Control+Enter");
    assert.match(await readText(page, "#setup-error"), /line \d+.*sped/);

    await page.locator("#setup").fill(original.replace(/^dp\/dt = .*/m, "dp/dt = 0 * u"));
    await page.keyboard.press("Control+Enter");
    await page.waitForFunction(() => mbsoup.request("describe", {}).frame > 0);
    await reloadPage(page);
    const readPositions = async (/** @type {number} */ frame) => {
      await typeCommands(page, "reset", `frame ${frame}`);
      const text = (await downloadFile(page, "save state")).toString();
      const rows = text
        .trim()
        .split("\n")
        .filter((line) => !line.startsWith("#"))
        .map((line) => line.split(","));
      return rows.map((row) => row[rows[0]?.indexOf("x") ?? -1]);
    };
    const start = await readPositions(0);
    assert.ok(new Set(start).size > 100);
    assert.deepEqual(await readPositions(10), start);
  });
});

test("explains a damaged link as text, and stays usable", async () => {
  await withPage(browser, DESKTOP, `${PAGE_URL}#preset=<b>x</b>`, async (page) => {
    assert.match(await readText(page, "#error-text"), /^cannot open this link: .*<b>x<\/b>/);
    assert.equal(await page.locator("b").count(), 0);
    assert.equal(await readText(page, "#title"), "lantern");
    await page.goto(`${PAGE_URL}#file=a.ini&data=eNqLLs4vLYjl`);
    await page.locator("#error-text", { hasText: "truncated or corrupt" }).waitFor();
    await page.goto(`${PAGE_URL}#preset=quench`);
    await page.locator("#title", { hasText: "quench" }).waitFor();
    assert.equal(await page.locator("#error").isVisible(), false);
  });
});

test("opens files by picker and by drop, and keeps them across a reload", async () => {
  const rows = Array.from(
    { length: 40 * 12 },
    (_, i) => `${Math.floor(i / 12)},粒子${i % 12},${(i % 12) * 0.6 + 0.1 * Math.sin(i)},${0.1 * Math.cos(i)}`,
  );
  await withPage(browser, DESKTOP, PAGE_URL, async (page) => {
    await findButton(page, "browse").click();
    const buffer = Buffer.from(["frame,particle,x,y", ...rows].join("\r\n"));
    await page.locator("#picker").setInputFiles({ name: "my tracks.csv", mimeType: "text/csv", buffer });
    await page.locator("#title", { hasText: "my tracks.csv" }).waitFor();
    await typeCommands(page, "frame 17", "inspect 3");
    await reloadPage(page);
    await waitUntilIdle(page);
    const { title, frame, failed } = await describeLaboratory(page);
    assert.deepEqual({ title, frame, failed }, { title: "my tracks.csv", frame: 17, failed: false });

    const dataTransfer = await page.evaluateHandle(() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(["[soup]\nparticles = 30\n"], "small.ini"));
      transfer.items.add(
        new File(["[lesson]\ntitle = Mine\n[a]\nsay = <i>Look</i>\ndo = open small.ini\n"], "class.ini"),
      );
      return transfer;
    });
    await page.locator("#scene").dispatchEvent("drop", { dataTransfer });
    await page.locator("#caption", { hasText: "<i>Look</i>" }).waitFor();
    assert.equal(await readText(page, "#title"), "small.ini");
  });
});

test("restores a modified lesson step and an unfinished edit after a reload", async () => {
  await withPage(browser, DESKTOP, `${PAGE_URL}#lesson=1&step=1`, async (page) => {
    await findButton(page, "next").click();
    await typeCommands(page, "seed 3", "frame 40", "lesion 1 2 3", "frame 60", "theme light");
    const expected = await downloadFile(page, "save state");
    await page.getByRole("button", { name: "Edit" }).click();
    await page.locator("#setup").fill("[soup]\nparti");
    await reloadPage(page);
    await waitUntilIdle(page);
    assert.deepEqual(await downloadFile(page, "save state"), expected);
    assert.match(await readText(page, "#progress"), /2 of/);
    assert.equal((await describeLaboratory(page)).theme, "light");
    assert.equal(await page.locator("#setup").inputValue(), "[soup]\nparti");
  });
});

test("keeps drawing while an analysis runs", async () => {
  await withPage(browser, DESKTOP, `${PAGE_URL}#preset=false-alarms`, async (page) => {
    // Each of this scene's frames is one long job. Run inline, it would give one image per frame.
    const imageCount = await page.evaluate(() => {
      const countImages = () => {
        const { frame } = mbsoup.request("describe", {});
        let count = 0;
        for (; mbsoup.request("describe", {}).frame === frame; count++) {
          mbsoup.request("updateFrame", { seconds: 1, width: 200, height: 200, scale: 0.3 });
        }
        return count;
      };
      countImages();
      return countImages();
    });
    assert.ok(imageCount >= 5, `${imageCount} images`);
  });
});
