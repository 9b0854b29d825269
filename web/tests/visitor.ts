/** What the tests share: a page that must stay quiet, and the real command line. */

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

import { test as base, expect, type Page } from "@playwright/test";

export const BINARY = resolve(process.env.FERROMARS ?? "../target/debug/ferromars");

export const SNIPER =
  ";name Sniper\nstep equ 2*2\nloop add #step, bomb\nmov bomb, @bomb\njmp loop\nbomb dat 0, 0\n";
export const DUCK = ";name Duck\nsit nop 0\nnop 0\nnop 0\njmp sit\n";

/** A test fails if the page throws, breaks its own policy, or asks for anything outside its folder. */
export const test = base.extend({
  page: async ({ page, baseURL }, use) => {
    const complaints: string[] = [];
    page.on("pageerror", (error) => complaints.push(error.stack ?? error.message));
    page.on("console", (line) => line.type() === "error" && complaints.push(line.text()));
    page.on(
      "request",
      (request) => request.url().startsWith(baseURL!) || complaints.push(request.url()),
    );
    await use(page);
    expect(complaints).toEqual([]);
  },
});

/** Opens the page, paused at the start of its round. */
export async function visit(page: Page, fragment = "") {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.goto(`./${fragment}`);
  await expect(page.locator("#cycle")).not.toHaveValue("");
}

export async function openFiles(
  page: Page,
  files: Record<string, string | Buffer>,
  button = "#open",
) {
  const chooser = page.waitForEvent("filechooser");
  await page.click(button);
  const payloads = Object.entries(files).map(([name, contents]) => ({
    name,
    mimeType: "text/plain",
    buffer: Buffer.from(contents),
  }));
  await (await chooser).setFiles(payloads);
}

export async function startDuel(page: Page) {
  await visit(page);
  await openFiles(page, { "sniper.red": SNIPER, "duck.red": DUCK });
  await expect(page.locator("#headline")).toContainText("Sniper and Duck");
}

export async function enter(page: Page, selector: string, value: string | number) {
  await page.fill(selector, String(value));
  await page.press(selector, "Enter");
}

export async function retype(page: Page, source: string) {
  await page.click(".cm-content");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(source);
}

export function save(name: string, contents: string) {
  mkdirSync(test.info().outputDir, { recursive: true });
  writeFileSync(test.info().outputPath(name), contents);
}

/** Runs the command line in the test's own folder, and gives its JSON. */
export function ferromars(words: string) {
  const cwd = test.info().outputDir;
  mkdirSync(cwd, { recursive: true });
  const printed = execFileSync(BINARY, [...words.split(" "), "--format", "json"], {
    cwd,
    stdio: "pipe",
  });
  return JSON.parse(printed.toString());
}

/** Points at the first place where a word stands in the source. */
export async function pointAt(page: Page, word: string) {
  const { x, y } = await page.locator(".cm-content").evaluate((content, word) => {
    const texts = document.createTreeWalker(content, NodeFilter.SHOW_TEXT);
    while (texts.nextNode() && !texts.currentNode.textContent!.includes(word));
    const range = new Range();
    range.setStart(texts.currentNode, texts.currentNode.textContent!.indexOf(word) + 1);
    return range.getBoundingClientRect().toJSON();
  }, word);
  await page.mouse.move(0, 0);
  await page.mouse.move(x + 2, y + 6, { steps: 3 });
}

/** A score in the command line's JSON, as its tables and the page show it. */
export function shown({ score, margin }: { score: number; margin: number }) {
  const tenths = { minimumFractionDigits: 1, maximumFractionDigits: 1 };
  const rounded = score.toLocaleString("en", { ...tenths, roundingMode: "halfEven" });
  return `${rounded} ± ${(Math.ceil(margin * 10) / 10).toFixed(1)}`;
}

export async function setRules(page: Page, values: Record<string, string | number>) {
  await page.click("#tab-rules");
  for (const [name, value] of Object.entries(values)) {
    if (name === "preset") await page.selectOption("[name=preset]", String(value));
    else await enter(page, `[name=${name}]`, value);
  }
  await page.click("#tab-inspect");
}

/** Seats a built-in warrior. */
export async function seat(page: Page, index: number, file: string) {
  await page.locator("#seats button").nth(index).click();
  await page.click("#choose");
  await page.locator("#choices button", { hasText: file }).first().click();
}

export const clickBeside = (page: Page, line: number) =>
  page.locator(".cm-lineNumbers").getByText(String(line), { exact: true }).click();
