import { expect, type Page } from "@playwright/test";

import { enter, openFiles, startDuel, test, visit } from "./visitor";

const cycle = async (page: Page) => Number(await page.inputValue("#cycle"));
const picture = (page: Page) =>
  page
    .locator("#maps canvas")
    .first()
    .evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());

test("it opens on a running battle, and says what is happening", async ({ page }) => {
  await page.goto("./");
  await expect(page.locator("#story")).toContainText(/Foil holds \d+%.*Lodestone holds/);
  await expect.poll(() => cycle(page)).toBeGreaterThan(100);
});

test("time moves both ways, and the map with it", async ({ page }) => {
  await startDuel(page);
  const atTheStart = await picture(page);
  await expect(page.locator("#story")).toContainText("Next, Duck runs NOP.F");
  await page.click("#step");
  await expect(page.locator("#story")).toContainText("Next, Sniper runs ADD.AB");
  await page.locator("#timeline").click();
  await expect.poll(() => cycle(page)).toBeGreaterThan(10);
  expect(await picture(page)).not.toBe(atTheStart);
  await page.locator("#speed").press("End");
  await page.click("#run-back");
  await expect(page.locator("#timeline")).toHaveValue("0");
  expect(await picture(page)).toBe(atTheStart);
});

test("a loss leads to the fatal instruction, and that to its writer", async ({ page }) => {
  await startDuel(page);
  await page.click("#why-lost");
  await expect(page.locator("#story")).toContainText(/Duck died in cycle \d+ at \d+: it ran a DAT/);
  const [, written] = (await page.innerText("#story")).match(/written by Sniper in cycle (\d+)/)!;
  await page.click("#who-wrote");
  await expect(page.locator("#cycle")).toHaveValue(written);
  await expect(page.locator(".shown-line")).toHaveText("mov bomb, @bomb");
});

test("a breakpoint in the gutter stops a run either way, and moves with its line", async ({
  page,
}) => {
  await startDuel(page);
  await page.locator(".cm-lineNumbers").getByText("5", { exact: true }).click();
  await page.locator(".cm-content").press("ControlOrMeta+Home");
  await page.keyboard.press("Enter");
  await page.click("#run");
  await expect(page.locator("#story")).toContainText("Stopped by the breakpoint at 2");
  await expect(page.locator(".shown-line")).toHaveText("jmp loop");
  await enter(page, "#cycle", 11);
  await page.click("#run-back");
  await expect(page.locator("#cycle")).toHaveValue("9");
  await page.click("#break-clear");
  await expect(page.locator(".breakpoint")).toHaveCount(0);
});

test("a cell tells its story on hover, also when zoomed", async ({ page }) => {
  await startDuel(page);
  for (let times = 0; times < 6; times++) await page.click("#zoom-in");
  await page.locator("#maps .scroller").hover({ position: { x: 40, y: 20 } });
  await expect(page.locator("#tooltip")).toContainText("ADD.AB #4, $3");
  await expect(page.locator("#tooltip")).toContainText("Loaded with Sniper");
});

test("a network shows its connections, buffers and registers", async ({ page }) => {
  await visit(page);
  const sender = "li $t0, 1\nopen $t0\nloop: li $t1, 7\nrsw $t1, $0\nj loop\n";
  await openFiles(page, { "sender.war": sender, "sitter.war": "sit: j sit" });
  await expect(page.locator("#headline")).toContainText("sender and sitter");
  await page.click("#tab-rules");
  await enter(page, "[name=rvms]", 2);
  await enter(page, "[name=speed]", "1, 500");
  await page.click("#tab-inspect");
  await enter(page, "#cycle", 100);
  await expect(page.locator("#network")).toHaveAttribute(
    "aria-label",
    "A is connected from RVM 0 to RVM 1.",
  );
  await expect(page.locator(".map-heading").last()).toContainText("16/16");
  await expect(page.locator("#buffers")).toContainText("A→0");
  await expect(page.locator("#registers")).toContainText("$8/t0");
  await page.click("#extra-cycle");
  await expect(page.locator("#headline")).toContainText("altered");
});

test("rules that cannot be played are refused, and another hill brings its own warriors", async ({
  page,
}) => {
  await visit(page);
  await page.click("#tab-rules");
  for (const [value, cause] of [
    ["9000000", "at most"],
    ["many", "whole number"],
  ]) {
    await enter(page, "[name=core_size]", value);
    await expect(page.locator("#rules-problem")).toContainText(cause);
  }
  await page.selectOption("[name=preset]", "nano");
  await expect(page.locator("#headline")).toHaveText(
    "Flake and Ember fight for 80 cells of memory.",
  );
  await page.click("#add-seat");
  await page.getByRole("button", { name: /grain.red/ }).click();
  await expect(page.locator("#headline")).toContainText("Flake, Ember, and Grain");
});

for (const [machine, loser, steps] of [
  ["mars", "Duck", 7],
  ["rvm", "Sitter", 7],
] as const) {
  test(`the ${machine} lesson does what it says`, async ({ page }) => {
    await visit(page);
    await page.click(`#machine-${machine}`);
    const own = await page.innerText("#seats");
    await page.click("#lesson-start");
    for (let step = 1; step <= steps; step++) {
      const title = await page.innerText("#lesson-title");
      if (await page.isVisible("#lesson-show")) await page.click("#lesson-show");
      if (title.includes("Why did it lose"))
        await expect(page.locator("#story")).toContainText(`${loser} died`);
      if (title.includes("Score")) await expect(page.locator("#total")).toContainText("±");
      if (title.includes("network")) await expect(page.locator(".map")).toHaveCount(3);
      await page.click("#lesson-next");
    }
    await expect(page.locator("#lesson")).toBeHidden();
    expect(await page.innerText("#seats")).toBe(own);
  });
}

test("the keyboard alone edits, debugs and scores", async ({ page }) => {
  await startDuel(page);
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const tabTo = async (id: string) => {
    for (let tabs = 0; tabs < 60; tabs++) {
      if (await page.evaluate((id) => document.activeElement?.id === id, id)) return;
      await press("Tab");
    }
    throw new Error(`Tab never reaches #${id}`);
  };
  await press("e", "ArrowDown", "ArrowDown", "ArrowDown", "F9", "F1");
  await expect(page.locator(".explanation")).toContainText("Copy the cell 2 ahead");
  await press("Escape", "Escape", "Space");
  await expect(page.locator("#story")).toContainText("Stopped by the breakpoint at 1");
  await press("ArrowRight");
  await expect(page.locator("#listing-title")).toHaveText("Cell 2");
  await press("L");
  await expect(page.locator("#story")).toContainText("Duck died");
  await tabTo("tab-score");
  await press("Enter");
  await tabTo("start-score");
  await press("Space");
  await expect(page.locator("#total")).toContainText("±");
});
