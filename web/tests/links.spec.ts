import { readdirSync, readFileSync, statSync } from "node:fs";
import { deflateSync, gzipSync } from "node:zlib";

import { expect } from "@playwright/test";

import { DUCK, enter, ferromars, retype, save, SNIPER, startDuel, test, visit } from "./visitor";

function link(changes: object) {
  const warriors = [{ file: "duck.red", source: DUCK }];
  const scene = {
    machine: "mars",
    settings: {},
    seed: "1",
    own_placements: false,
    round: 1,
    cycle: 1,
    warriors,
    ...changes,
  };
  return `#v1.${deflateSync(JSON.stringify(scene)).toString("base64url")}`;
}

for (const machine of ["mars", "rvm"]) {
  test(`a link shows another visitor the same moment on the ${machine}`, async ({
    page,
    browser,
  }) => {
    await visit(page);
    await page.click(`#machine-${machine}`);
    await page.click("#tab-rules");
    await enter(page, "[name=core_size]", 4000);
    await enter(page, "[name=seed]", 99);
    await page.click("#tab-inspect");
    await enter(page, "#round", 5);
    await enter(page, "#cycle", 60);
    await page.click("#share");

    const stranger = await browser.newPage();
    await stranger.goto(await page.inputValue("#link"));
    await expect(stranger.locator("#cycle")).toHaveValue("60");
    await expect(stranger.locator("#round")).toHaveValue("5");
    for (const part of ["#headline", "#story", "#listing", "#players"]) {
      await expect(stranger.locator(part)).toHaveText((await page.textContent(part))!);
    }
    await stranger.close();
  });
}

test("a link of format 1 opens, and neither it nor an edit of it touches one's own work", async ({
  page,
}) => {
  await startDuel(page);
  await visit(page, `#${readFileSync("../debugger/tests/link-v1.txt", "utf8").trim()}`);
  await expect(page.locator("#headline")).toHaveText("Imp and Café fight for 800 cells of memory.");
  await retype(page, ";name Changed\njmp 0");
  await expect(page).toHaveURL(/\/$/);
  await page.reload();
  await expect(page.locator("#headline")).toContainText("Changed and Café");
  await page.click("#visit-end");
  await expect(page.locator("#headline")).toContainText("Sniper and Duck");
});

test("a damaged or huge link gets a message, and changes nothing", async ({ page }) => {
  await startDuel(page);
  const before = await page.evaluate(() => ({ ...localStorage }));
  const duck = { file: "duck.red", source: DUCK };
  for (const [fragment, cause] of [
    [link({}).slice(0, -9), "damaged"],
    ["#v2.abc", "format 2"],
    [`#v1.${"A".repeat(200_000)}`, "at most 100,000"],
    [link({ warriors: [{ file: "big.red", source: " ".repeat(30e6) }] }), "1 MiB"],
    [link({ warriors: [] }), "from 1 to 8"],
    [link({ warriors: Array(9).fill(duck) }), "from 1 to 8"],
    [link({ settings: { cycles: 1e12 } }), "cycles"],
    [link({ settings: { core_size: 16e6 } }), "cells"],
    [link({ round: 4e9 }), "rounds"],
    [link({ machine: "z80" }), "mars or rvm"],
    [link({ seed: "-1" }), "seed"],
  ]) {
    await visit(page, fragment);
    await expect(page.locator("#notice")).toContainText(cause);
    await expect(page.locator("#headline")).toContainText("Sniper and Duck");
    await page.click("#notice-close");
  }
  expect(await page.evaluate(() => ({ ...localStorage }))).toEqual(before);
});

test("a link shows its own battle each time, and clears the error of a cut one", async ({
  page,
}) => {
  await visit(page, link({}).slice(0, -9));
  await expect(page.locator("#notice")).toBeVisible();
  for (let time = 0; time < 2; time++) {
    await visit(page, link({ cycle: 7 }));
    await expect(page.locator("#headline")).toContainText("Duck is alone");
    await expect(page.locator("#cycle")).toHaveValue("7");
    await expect(page.locator("#notice")).toBeHidden();
    await retype(page, ";name Changed\njmp 0");
    await expect(page.locator("#headline")).toContainText("Changed");
  }
});

test("a link to a death opens at that very step", async ({ page, context }) => {
  await startDuel(page);
  await enter(page, "#round", 2);
  await page.click("#why-lost");
  await expect(page.locator("#story")).toContainText("Duck died");
  await page.click("#share");
  const other = await context.newPage();
  await other.goto(await page.inputValue("#link"));
  await expect(other.locator("#timeline")).toHaveValue(await page.inputValue("#timeline"));
  await expect(other.locator("#listing")).toHaveText((await page.textContent("#listing"))!);
});

test("markup in a link stays text", async ({ page }) => {
  const markup = "<img src=x id=planted>";
  const warriors = [{ file: `${markup}.red`, source: `;name ${markup}\njmp 0 ; ${markup}` }];
  await visit(page, link({ warriors }));
  await page.click("#tab-score");
  await page.click("#start-score");
  for (const part of ["#headline", "#seats", "#results"])
    await expect(page.locator(part)).toContainText(markup);
  await expect(page.locator("#planted")).toHaveCount(0);
});

test("a published hill links to its battles", async ({ page, baseURL }) => {
  save("sniper.red", SNIPER);
  save("duck.red", DUCK);
  ferromars("hill create hill sniper.red duck.red --rules tiny");
  ferromars(`hill publish hill site --sources --page ${baseURL}`);
  await page.setContent(readFileSync(test.info().outputPath("site/warriors/1.html"), "utf8"));
  await page.getByRole("link", { name: "Watch" }).click();
  await expect(page.locator("#headline")).toContainText(
    /(Sniper and Duck|Duck and Sniper) fight for 800 cells/,
  );
});

test("the whole site is at most 1.3 MB compressed", () => {
  const paths = readdirSync("dist", { recursive: true }).map((name) => `dist/${name}`);
  const sizes = paths
    .filter((path) => statSync(path).isFile())
    .map((path) => gzipSync(readFileSync(path)).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(1.3e6);
});
