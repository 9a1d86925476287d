// assemble-page.js BUILD_DIRECTORY OUTPUT NOTICE_FILE...: writes the page as one file.
import { createHash } from "node:crypto";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { gzipSync } from "node:zlib";

import { buildSync } from "esbuild";

const MAX_PAGE_BYTES = 6_000_000;

const root = resolve(import.meta.dirname, "../..");
const [buildDirectory = "", outputPath = "", ...noticePaths] = process.argv.slice(2);

/** @param {string} path */
const readText = (path) => readFileSync(resolve(root, path), "utf8");

/** @param {string | Buffer} data */
const compressToBase64 = (data) => gzipSync(data, { level: 9 }).toString("base64");

const script =
  buildSync({
    entryPoints: [join(root, "viz/web/page/main.js")],
    alias: { "emscripten-laboratory": resolve(buildDirectory, "laboratory.js") },
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    write: false,
  }).outputFiles[0]?.text ?? "";

const noticeTexts = [...noticePaths, "LICENSE", "/usr/share/common-licenses/LGPL-2.1"].map(readText);

const thumbnails = globSync(join(root, "viz/lab/thumbnails/*.png"))
  .sort()
  .map((path) => [basename(path, ".png"), `data:image/png;base64,${readFileSync(path, "base64")}`]);

/** @type {Record<string, string>} */
const fields = {
  thumbnails: JSON.stringify(Object.fromEntries(thumbnails)),
  style: readText("viz/web/page/style.css"),
  script,
  scriptHash: createHash("sha256").update(script).digest("base64"),
  wasm: compressToBase64(readFileSync(join(buildDirectory, "laboratory.wasm"))),
  notices: compressToBase64(noticeTexts.join(`\n${"=".repeat(72)}\n\n`)),
  version: /MBS_VERSION "(.*)"/.exec(readText("include/mbsoup/core.h"))?.[1] ?? "",
  goldenHash: readText("tests/data/golden.txt").trim(),
};
const page = readText("viz/web/page/index.html").replace(/\{\{(\w+)\}\}/g, (_, name) => fields[name] ?? "");
const byteCount = Buffer.byteLength(page);
if (byteCount > MAX_PAGE_BYTES) {
  throw new Error(`the page has ${byteCount} bytes; the limit is ${MAX_PAGE_BYTES}`);
}
writeFileSync(outputPath, page);
