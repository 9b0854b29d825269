/** Times the built page. docs/performance.md says how to run it. It checks no time. */

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";

import { expect, type Page } from "@playwright/test";

import { enter, ferromars, openFiles, setRules, test, visit } from "../tests/visitor";

const ROUNDS = 200;
const TURNS = 5;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The time until the job of a button is done, and the longest wait for a frame meanwhile. */
function time(page: Page, button: string) {
  return page.evaluate(async (button) => {
    const start = performance.now();
    let [last, longest] = [start, 0];
    document.getElementById(button)!.click();
    while (!document.getElementById("busy")!.hidden) {
      await new Promise(requestAnimationFrame);
      longest = Math.max(longest, performance.now() - last);
      last = performance.now();
    }
    return { ours: last - start, longest };
  }, button);
}

test("duels on one worker, in turns with pMARS", async ({ page }) => {
  const { WARRIORS, PMARS } = process.env;
  test.skip(
    !WARRIORS || !PMARS,
    "set WARRIORS to a folder of '94 warriors, and PMARS to the program",
  );
  test.setTimeout(0);
  const all = readdirSync(WARRIORS!, { recursive: true })
    .map(String)
    .filter((name) => name.endsWith(".red"))
    .sort();
  const paths = Array.from({ length: 9 }, (_, index) =>
    resolve(WARRIORS!, all[Math.floor(((index + 0.5) * all.length) / 9)]),
  );

  await page.addInitScript(() =>
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 1 }),
  );
  await visit(page);
  const files = paths.map((path, index) => [`${index}.red`, readFileSync(path)] as const);
  await openFiles(page, Object.fromEntries(files));
  await page.selectOption("#margin", "");
  await openFiles(page, Object.fromEntries(files.slice(0, 1)));
  await expect(page.locator("#start-score")).toHaveText("Score 0.red");

  const ratios = [];
  for (let turn = 0; turn < TURNS; turn++) {
    const { ours, longest } = await time(page, "start-rank");
    await expect(page.locator("#results tbody tr")).toHaveCount(paths.length);
    const start = performance.now();
    paths.forEach((first, index) => {
      for (const second of paths.slice(index + 1)) {
        execFileSync(PMARS!, ["-b", "-k", "-r", String(ROUNDS), first, second], {
          stdio: "ignore",
        });
      }
    });
    const theirs = performance.now() - start;
    ratios.push(theirs / ours);
    console.log(
      `page ${ours.toFixed(0)} ms, pMARS ${theirs.toFixed(0)} ms; longest frame ${longest.toFixed(0)} ms`,
    );
  }
  console.log(`the page is ${median(ratios).toFixed(2)} times as fast as pMARS`);
});

test("jumps in a round of two papers, which lasts all 80,000 cycles", async ({ page }) => {
  await visit(page);
  await page.locator("#seats button").last().click();
  await page.click("#choose");
  await page.getByRole("button", { name: /^foil.red/ }).click();
  await enter(page, "#cycle", 80_000);
  await expect(page.locator("#timeline")).toHaveAttribute("max", "160000");

  /** Until the frame after the one that draws it. */
  const timeChange = (id: string, value: number) =>
    page.evaluate(
      async ({ id, value }) => {
        const field = document.getElementById(id) as HTMLInputElement;
        const start = performance.now();
        field.value = String(value);
        field.dispatchEvent(new Event("change"));
        await new Promise(requestAnimationFrame);
        await new Promise(requestAnimationFrame);
        return performance.now() - start;
      },
      { id, value },
    );
  const jumps = [];
  for (let jump = 1; jump <= 50; jump++)
    jumps.push(await timeChange("cycle", (jump * 49_443) % 80_000));
  const loads = [];
  for (let round = 2; round <= 10; round++) loads.push(await timeChange("round", round));
  for (const [what, times] of Object.entries({ "a jump": jumps, "a new round": loads })) {
    console.log(
      `${what}: ${median(times).toFixed(0)} ms, and at most ${Math.max(...times).toFixed(0)} ms`,
    );
  }
});

test("a minute of evolving on two workers, and then on the command line", async ({ page }) => {
  test.setTimeout(0);
  await page.addInitScript(() =>
    Object.defineProperty(navigator, "hardwareConcurrency", { value: 2 }),
  );
  await visit(page);
  await setRules(page, { preset: "nano" });
  await page.click("#tab-score");
  await page.click("#evolving summary");
  const { longest } = await time(page, "start-evolve");
  const ours = Number((await page.innerText("#score-status")).match(/in (\d+) rounds/)![1]);
  const theirs = ferromars("evolve --rules nano --budget 60s --jobs 2").rounds_played;
  console.log(`${ours} rounds, ${(ours / theirs).toFixed(2)} of the command line's`);
  console.log(`longest frame ${longest.toFixed(0)} ms`);
});
