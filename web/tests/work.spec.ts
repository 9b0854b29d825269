/** Nothing that the user types, chooses or sets is lost. */

import { mkdirSync } from "node:fs";

import { expect, type Page } from "@playwright/test";

import {
  clickBeside,
  DUCK,
  enter,
  ferromars,
  openFiles,
  retype,
  save,
  setRules,
  shown,
  SNIPER,
  startDuel,
  test,
  visit,
} from "./visitor";

const lines = (page: Page) => page.locator(".cm-line").allTextContents();

test("a lesson outlasts a reload, its advice wins the round, and the learner keeps the work", async ({
  page,
}) => {
  await visit(page);
  await page.click("#machine-rvm");
  await page.click("#lesson-start");
  for (let step = 1; step < 6; step++) await page.click("#lesson-next");
  await page.click("#to-end");
  await expect(page.locator("#headline")).toContainText("Sitter wins");
  await retype(page, (await lines(page)).join("\n").replace("# andi", "andi"));
  await page.reload();
  await expect(page.locator("#lesson-title")).toContainText("6 of 7");
  await page.click("#to-end");
  await expect(page.locator("#headline")).toContainText("Thrower wins");
  await page.click("#lesson-close");
  await expect(page.locator("#headline")).toContainText("Thrower and Mortar");
});

test("Enter ends a line, Tab types a tab, and an operand is offered no opcode", async ({
  page,
}) => {
  await visit(page);
  await retype(page, "pin dat 0\nsplat dat 0\n");
  await page.keyboard.type("mov\t0, @sp");
  await expect(page.locator(".cm-completionLabel")).toHaveText(["splat"]);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  await page.keyboard.type("nop");
  expect((await lines(page)).slice(2)).toEqual(["mov\t0, @sp", "\tnop"]);
});

test("an idle tab overwrites nothing", async ({ page, context }) => {
  await startDuel(page);
  const idle = await context.newPage();
  await visit(idle);
  await setRules(page, { core_size: 4000 });
  await retype(page, ";name Edited\njmp 0");
  await expect(idle.locator("#headline")).toContainText("Edited");
  await idle.close();
  const fresh = await context.newPage();
  await visit(fresh);
  await expect(fresh.locator("#headline")).toHaveText(
    "Edited and Duck fight for 4,000 cells of memory.",
  );
});

test("undo and breakpoints outlast a switch of machine, and breakpoints a reload", async ({
  page,
}) => {
  await startDuel(page);
  await clickBeside(page, 5);
  await page.click("#break-death");
  await page.press(".cm-content", "ControlOrMeta+End");
  await page.keyboard.type("; remark");
  await page.click("#machine-rvm");
  await page.click("#machine-mars");
  await page.press(".cm-content", "ControlOrMeta+z");
  expect((await lines(page)).join("\n")).toBe(SNIPER);
  await page.reload();
  await expect(page.locator("#break-death")).toHaveAttribute("aria-pressed", "true");
  await page.click("#run");
  await expect(page.locator("#story")).toContainText("Stopped by the breakpoint at 2");
});

test("an edit asks for lasting storage, and is marked until it is downloaded", async ({ page }) => {
  await page.addInitScript(() => {
    navigator.storage.persist = async () => Boolean((document.title = "asked"));
  });
  await visit(page);
  await openFiles(page, { "duck.txt": DUCK });
  await expect(page.locator("#headline")).toContainText("Duck");
  await retype(page, SNIPER);
  await expect(page).toHaveTitle("asked");
  await page.click("#choose");
  await expect(page.locator("#choices")).toContainText("not downloaded");
  await page.keyboard.press("Escape");
  const download = page.waitForEvent("download");
  await page.click("#download");
  expect((await download).suggestedFilename()).toBe("duck.txt");
  await page.click("#choose");
  await expect(page.locator("#choices")).not.toContainText("not downloaded");
});

test("warriors are found by name, renamed, and deleted together", async ({ page }) => {
  await visit(page);
  await openFiles(page, { "a.red": SNIPER, "b.red": DUCK, "c.red": `${DUCK}nop 0` });
  await expect(page.locator("#opponents label")).toHaveCount(3);
  await page.click("#choose");
  page.on("dialog", (dialog) => dialog.accept("best.red"));
  await page.getByRole("button", { name: "Rename a.red" }).click();
  await page.fill("#search", "duck");
  await page.check("#tick-all");
  await page.click("#delete-ticked");
  await page.reload();
  await page.click("#choose");
  await expect(page.locator("#choices .row")).toHaveText([/^best.redSniper/]);
});

test("a folder that is dropped gives the command line's score, also with a newer file", async ({
  page,
  context,
}) => {
  await visit(page);
  const folder = test.info().outputPath("field");
  mkdirSync(`${folder}/deeper`, { recursive: true });
  save("field/README.txt", "These are the warriors of the class.");
  save("field/deeper/sniper.red", SNIPER);
  const devTools = await context.newCDPSession(page);
  for (const duck of [DUCK, ";name Duck\nmov 0, 1"]) {
    save("field/duck.red", duck);
    const data = { items: [], files: [folder], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"] as const)
      await devTools.send("Input.dispatchDragEvent", { type, x: 200, y: 300, data });
    await expect(page.locator("#notice")).toContainText("README.txt");
    await page.click("#notice-close");
    await page.click("#start-score");
    const { warriors } = ferromars("score corpus:94/foil.red --against field --margin 5");
    await expect(page.locator("#total")).toHaveText(shown(warriors[0]));
  }
});

test("a newer file replaces the older as an opponent, and one box ticks them all", async ({
  page,
}) => {
  await visit(page);
  await page.click("#tab-score");
  await openFiles(
    page,
    { "duck.red": DUCK, "a-sniper-with-a-long-name.red": SNIPER },
    "#add-opponents",
  );
  await expect(page.locator("#mine-count")).toContainText("(2)");
  await openFiles(page, { "duck.red": `${DUCK}nop 0` }, "#add-opponents");
  await expect(page.locator("#mine-count")).toContainText("(2 of 3)");
  await expect(page.getByLabel("duck.red", { exact: true })).not.toBeChecked();
  await page.click("#all-opponents");
  await expect(page.locator("#mine-count")).toContainText("(3)");
  await page.click("#all-opponents");
  await expect(page.locator("#mine-count")).toContainText("(0 of 3)");
});

test("results name their rules, say when they are stale, and open without changing anything", async ({
  page,
}) => {
  await startDuel(page);
  await page.click("#tab-score");
  await page.selectOption("#margin", "");
  await page.click("#start-score");
  await expect(page.locator("#score-status")).toContainText("94 rules, seed 1");
  await retype(page, ";name Edited\njmp 0");
  await setRules(page, { core_size: 4000 });
  await page.click("#tab-score");
  await expect(page.locator("#stale")).toContainText("the warrior and the rules");

  await page.locator("#results .link").first().click();
  await expect(page.locator("#headline")).toContainText(/^Sniper and .* 8,000 cells/);
  await expect(page.locator("#start-score")).toHaveText("Score sniper.red");
  await page.click("#visit-end");
  await expect(page.locator("#headline")).toHaveText(
    "Edited and Duck fight for 4,000 cells of memory.",
  );
  await expect(page.locator("#visit")).toBeHidden();
});

test("a step leaves the editor on its seat, and a refused number does not stay", async ({
  page,
}) => {
  await startDuel(page);
  for (let step = 0; step < 2; step++) {
    await page.click("#step");
    await expect(page.locator("#timeline")).toHaveValue(String(step + 1));
    await expect(page.locator(".cm-content")).toContainText("Sniper");
  }
  await enter(page, "#round", -4);
  await expect(page.locator("#round")).toHaveValue("1");
});

test("rules read numbers as people write them, and a refusal holds up no other change", async ({
  page,
}) => {
  await visit(page);
  await page.click("#tab-rules");
  await enter(page, "[name=cycles]", "60,000");
  await expect(page.locator("[name=cycles]")).toHaveValue("60000");
  await enter(page, "[name=rounds]", "all");
  await expect(page.locator("[name=rounds]")).toHaveValue("15602");
  await enter(page, "[name=processes]", "lots");
  await expect(page.locator("#rules-problem")).toContainText("Most processes: “lots” was not used");
  await enter(page, "[name=core_size]", "8 192");
  await expect(page.locator("#headline")).toContainText("8,192 cells");
  await expect(page.locator("#rules-problem")).toBeEmpty();
});

test("advice names what the page has, and no option of the command line", async ({ page }) => {
  await visit(page);
  await retype(page, ";assert CORESIZE == 80\njmp 0");
  await expect(page.locator("#diagnosis")).toContainText("choose the hill nano under Rules");
  await retype(page, "top: addi $t0, $t0, 1\nj top");
  await expect(page.locator("#diagnosis")).toContainText("open it as DCoreWars");
  await page.locator(".cm-lintRange-error").first().hover();
  await page.getByRole("button", { name: "Action: Open it as DCoreWars" }).click();
  await expect(page.locator("#diagnosis")).toHaveText("Assembles to 2 instructions.");
  await retype(page, "spl 0");
  await expect(page.locator("#diagnosis")).toContainText("choose Redcode at the top");
});

test("an engine that does not arrive is not blamed on the browser", async ({ page }) => {
  await page.route("**/*.wasm", (route) => route.fulfill({ body: "<html>Not here</html>" }));
  await page.goto("./");
  await expect(page.locator("#notice")).toContainText("its .wasm file did not load");
});
