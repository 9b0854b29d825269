/** Comparing, explaining, tuning and evolving give the command line's results. */

import { readFileSync } from "node:fs";

import { expect, type Page } from "@playwright/test";

import {
  ferromars,
  openFiles,
  pointAt,
  save,
  setRules,
  shown,
  SNIPER,
  startDuel,
  test,
  visit,
} from "./visitor";

async function allow(page: Page, search: string, rounds: number) {
  await page.fill(`#${search}-budget`, String(rounds));
  await page.selectOption(`#${search}-unit`, "rounds");
}

async function sourceOnShow(page: Page) {
  const download = page.waitForEvent("download");
  await page.click("#download");
  return readFileSync(await (await download).path(), "utf8");
}

test("the better of two seats is the one that `score --until-decided` finds", async ({ page }) => {
  await visit(page);
  await setRules(page, { preset: "tiny" });
  await page.click("#tab-score");
  await page.click("#start-compare");
  const { warriors } = ferromars(
    "score corpus:tiny/tinsel.red corpus:tiny/kiln.red --until-decided",
  );
  warriors.sort(
    (first: { score: number }, second: { score: number }) => second.score - first.score,
  );
  await expect(page.locator("#results td:nth-child(2)")).toHaveText(warriors.map(shown));
  await expect(page.locator("#results .total")).toContainText(`${warriors[0].name} leads`);
});

test("an explanation has the command line's causes, their moments, and a profile", async ({
  page,
}) => {
  await startDuel(page);
  await setRules(page, { rounds: 20 });
  await page.click("#tab-score");
  await page.click("#start-explain");
  save("sniper.red", SNIPER);
  const { causes } = ferromars("explain sniper.red --rounds 20");
  const costs = page.locator(".causes li");
  await expect(costs.first()).toContainText(`costs ${causes[0].points.toFixed(1)}`);
  await expect(page.locator(".usage")).toHaveCount(4);

  await costs.first().getByRole("button").click();
  await expect(page.locator("#visit")).toContainText("as it was scored");
  await expect(page.locator("#round")).toHaveValue(String(causes[0].example.round));
  await expect(page.locator("#cycle")).toHaveValue(String(causes[0].example.cycle));
});

test("a constant chosen in the editor is tuned as by `tune`, and accepting can be undone", async ({
  page,
}) => {
  await startDuel(page);
  await setRules(page, { preset: "tiny", seed: 5 });
  await pointAt(page, "step");
  await page.getByRole("button", { name: "Tune step" }).click();
  await allow(page, "tune", 20_000);
  await page.click("#start-tune");
  save("sniper.red", SNIPER);
  ferromars("tune sniper.red --rules tiny --seed 5 --vary step=1..799 --budget 20000 -o tuned.red");
  const tuned = readFileSync(test.info().outputPath("tuned.red"), "utf8");
  await expect(page.locator("#results del")).toContainText("step equ 2*2");
  await expect(page.locator("#results ins")).toContainText(tuned.split("\n")[1]);

  await page.getByRole("button", { name: "Accept" }).click();
  expect(await sourceOnShow(page)).toBe(tuned);
  await page.press(".cm-content", "ControlOrMeta+z");
  expect(await sourceOnShow(page)).toBe(SNIPER);
});

for (const from of ["", " --from sniper.red"]) {
  test(`evolution breeds the warrior of \`evolve${from}\``, async ({ page }) => {
    await visit(page);
    await setRules(page, { preset: "nano" });
    await openFiles(page, { "sniper.red": SNIPER });
    await expect(page.locator("#headline")).toContainText("Sniper");
    await page.click("#tab-score");
    await page.click("#evolving summary");
    await page.setChecked("#revise", from !== "");
    await allow(page, "evolve", 200_000);
    await page.click("#start-evolve");
    save("sniper.red", SNIPER);
    const { winners } = ferromars(`evolve --rules nano --budget 200000${from}`);
    await page.getByRole("button", { name: "Open it as my own" }).click();
    await expect(page.locator("#seats")).toContainText("evolved.red");
    expect(await sourceOnShow(page)).toBe(winners[0].source);
  });
}

test("an evolution shows its curve and its leader, and Cancel gives the best so far", async ({
  page,
}) => {
  await visit(page);
  await setRules(page, { preset: "nano" });
  await page.click("#tab-score");
  await page.click("#evolving summary");
  await page.fill("#evolve-budget", "3600");
  await page.click("#start-evolve");
  await expect(page.locator(".curve")).toBeVisible();
  await expect(page.locator("#results pre")).toContainText("end");
  await page.click("#cancel");
  await expect(page.locator("#score-status")).toContainText("cut short");

  await page.fill("#evolve-budget", "an hour");
  await page.click("#start-evolve");
  await expect(page.locator("#refusal")).toHaveText("The budget must be a whole number.");
  await expect(page.getByRole("button", { name: "Open it as my own" })).toBeVisible();
});
