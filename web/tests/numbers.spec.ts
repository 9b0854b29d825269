/** The page's numbers are the command line's, on both machines. */

import { expect } from "@playwright/test";

import { DUCK, enter, ferromars, openFiles, save, shown, SNIPER, test, visit } from "./visitor";

const MACHINES = [
  { machine: "mars", first: "corpus:94/foil.red", second: "corpus:94/lodestone.red" },
  { machine: "rvm", first: "corpus:rvm/spore.war", second: "corpus:rvm/mortar.war" },
];

for (const { machine, first, second } of MACHINES) {
  test.describe(machine, () => {
    test.beforeEach(async ({ page }) => {
      await visit(page);
      await page.click(`#machine-${machine}`);
      await page.click("#tab-rules");
      await enter(page, "[name=rounds]", 12);
      await enter(page, "[name=seed]", "18446744073709551615");
    });
    const options = "--rounds 12 --seed 18446744073709551615";

    test("each round ends as in `battle`", async ({ page }) => {
      const { games, warriors } = ferromars(`battle ${first} ${second} ${options} --detail`);
      for (const [index, game] of games.slice(0, 4).entries()) {
        await enter(page, "#round", index + 1);
        await page.click("#to-end");
        const verdict = game.winner === null ? "A tie" : `${warriors[game.winner].name} wins`;
        await expect(page.locator("#headline")).toContainText(verdict);
        await expect(page.locator("#cycle")).toHaveValue(String(game.cycles ?? game.ticks));
      }
    });

    for (const placements of ["shared", "own"]) {
      test(`a score and a ranking with ${placements} placements`, async ({ page }) => {
        await page.click("#tab-score");
        await page.selectOption("#margin", "");
        if (placements === "shared") await page.check("#share-placements");
        await page.click("#start-score");
        const [candidate] = ferromars(
          `score ${first} ${options} --placements ${placements}`,
        ).warriors;
        await expect(page.locator("#total")).toHaveText(shown(candidate));
        for (const { name, wins, ties, losses } of candidate.opponents) {
          const record = page.locator("#results tr", { hasText: name }).locator(".record");
          await expect(record).toHaveText(`${wins} won, ${ties} tied, ${losses} lost`);
        }

        await page.click("#start-rank");
        const { standings } = ferromars(
          `tournament --machine ${machine} ${options} --placements ${placements}`,
        );
        await expect(page.locator("#results td:nth-child(2)")).toHaveText(standings.map(shown));
      });
    }

    test("a score and a ranking to a margin", async ({ page }) => {
      await page.click("#tab-score");
      await page.selectOption("#margin", "10");
      await page.click("#start-score");
      const { warriors, sampling } = ferromars(`score ${first} ${options} --margin 10`);
      await expect(page.locator("#total")).toHaveText(shown(warriors[0]));
      const summary = `Sampled from ${sampling.rounds_played} rounds`;
      await expect(page.locator("#score-status")).toContainText(summary);

      await page.click("#start-rank");
      const { standings } = ferromars(`tournament --machine ${machine} ${options} --margin 10`);
      await expect(page.locator("#results td:nth-child(2)")).toHaveText(standings.map(shown));
    });

    test("a lost round opens where it was lost", async ({ page }) => {
      await page.click("#tab-score");
      await page.selectOption("#margin", "");
      await page.click("#start-score");
      const link = page.locator("#results .link").last();
      const [, round, opponent] = (await link.getAttribute("aria-label"))!.match(
        /round (\d+) against (.*)/,
      )!;
      await link.click();
      await expect(page.locator("#round")).toHaveValue(round);
      await expect(page.locator("#story")).toContainText(/died in|owns only/);
      await page.click("#to-end");
      await expect(page.locator("#headline")).toContainText(`${opponent} wins`);
    });
  });
}

test("files of one's own are opponents, and one that is broken is skipped", async ({ page }) => {
  await visit(page);
  await page.click("#tab-score");
  const files = { "sniper.red": SNIPER, "duck.red": DUCK };
  await openFiles(page, { ...files, "broken.red": "jmp nowhere" }, "#add-opponents");
  await expect(page.locator("#opponents label")).toHaveCount(3);
  await page.uncheck("#against-built-in");
  await page.click("#start-score");
  Object.entries(files).forEach(([name, source]) => save(name, source));
  const [candidate] = ferromars(
    "score corpus:94/foil.red --against sniper.red --against duck.red --margin 5",
  ).warriors;
  await expect(page.locator("#total")).toHaveText(shown(candidate));
  await expect(page.locator("#results .problem")).toContainText("Skipped broken.red: line 1");
});

test("the debugger works during a long ranking, which can be cancelled", async ({ page }) => {
  await visit(page);
  await page.click("#tab-rules");
  await enter(page, "[name=rounds]", 20_000);
  await page.click("#tab-score");
  await page.selectOption("#margin", "");
  await page.click("#start-rank");
  await enter(page, "#cycle", 500);
  await expect(page.locator("#timeline")).toHaveValue("998");
  await expect(page.locator("#progress")).toBeVisible();
  await page.click("#cancel");
  await expect(page.locator("#score-status")).toHaveText("Cancelled.");
  await expect.poll(() => page.workers().length).toBe(0);
});

test("a sampled ranking that is cancelled shows what it has", async ({ page }) => {
  await visit(page);
  await page.click("#tab-score");
  await page.selectOption("#margin", "1");
  await page.click("#start-rank");
  await expect(page.locator("#progress")).not.toHaveJSProperty("value", 0);
  await page.click("#cancel");
  await expect(page.locator("#score-status")).toContainText("Sampled from");
  await expect(page.locator("#results td:nth-child(2)").first()).toContainText("±");
});
