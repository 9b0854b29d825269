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
