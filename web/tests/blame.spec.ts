/** What the page says of a death, and where it leads. cli/tests/cli/blame.rs checks the facts. */

import { expect } from "@playwright/test";

import {
  clickBeside,
  enter,
  openFiles,
  seat,
  setRules,
  SNIPER,
  startDuel,
  test,
  visit,
} from "./visitor";

const SITTER = "sit: j sit";

test("a jump out of memory is marked", async ({ page }) => {
  await visit(page);
  await openFiles(page, { "leaper.war": "li $3, 30000\njr $3\nnop", "sitter.war": SITTER });
  await expect(page.locator("#headline")).toContainText("leaper");
  await page.click("#why-lost");
  await expect(page.locator("#story")).toContainText("it left memory");
  await expect(page.locator(".shown-line")).toHaveText("jr $3");
  await expect(page.locator("#listing .cursor")).toContainText("jr $3");
});

test("a player that loses its last cell dies then", async ({ page }) => {
  await visit(page);
  await page.click("#machine-rvm");
  await seat(page, 0, "hydra.war");
  await seat(page, 1, "roller.war");
  await page.click("#why-lost");
  await expect(page.locator("#story")).toContainText("Hydra died in tick 14895");
});

test("a word that came over the network leads to its rsw", async ({ page }) => {
  await visit(page);
  await page.click("#machine-rvm");
  await seat(page, 0, "worm.war");
  await seat(page, 1, "mortar.war");
  await setRules(page, { rvms: 3 });
  await enter(page, "#cycle", 700);
  await enter(page, "#locate", "2:38");
  await page.click("#who-wrote");
  await expect(page.locator(".shown-line")).toContainText("rsw");
  await expect(page.locator("#register-title")).toContainText("on RVM");
});

test("at a round's end, the cell in question is the fatal one", async ({ page }) => {
  await startDuel(page);
  await page.click("#to-end");
  await expect(page.locator("#story")).toContainText("Duck died");
  const [, written] = (await page.innerText("#story")).match(/written by Sniper in cycle (\d+)/)!;
  await page.click("#who-wrote");
  await expect(page.locator("#cycle")).toHaveValue(written);
});

test("a breakpoint beside a comment goes to the next instruction, which may be the very first", async ({
  page,
}) => {
  await visit(page);
  await openFiles(page, { "one.red": SNIPER });
  await expect(page.locator("#headline")).toContainText("Sniper");
  await page.locator("#seats button").last().click();
  await page.click("#remove-seat");
  await clickBeside(page, 1);
  await page.click("#run");
  await expect(page.locator("#story")).toContainText("Stopped by the breakpoint at 0");
  await expect(page.locator("#timeline")).toHaveValue("0");
  await expect(page.locator(".shown-line")).toHaveText("loop add #step, bomb");
});

test("namesakes are told apart, and a large count of processes is shown whole", async ({
  page,
}) => {
  await visit(page);
  const source = ";name Twin\nspl 0\njmp -1";
  await openFiles(page, { "one.red": source, "two.red": source });
  await expect(page.locator("#headline")).toContainText("Twin (A) and Twin (B)");
  await enter(page, "#cycle", 5000);
  const waiting = page.locator("#listing .waiting", { hasText: /×\d{3}/ }).first();
  expect(await waiting.evaluate((cell) => cell.scrollWidth - cell.clientWidth)).toBe(0);
  await expect(waiting).toBeInViewport({ ratio: 1 });
});
