/** What matters is in view on a phone and on a small laptop. */

import { expect } from "@playwright/test";

import { openFiles, setRules, startDuel, test, visit } from "./visitor";

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true });

  test("an answer, and each subject of the lesson, are on the screen", async ({ page }) => {
    await startDuel(page);
    await page.tap("#why-lost");
    await expect(page.locator("#story")).toContainText("Duck died");
    await expect(page.locator("#story")).toBeInViewport({ ratio: 0.99 });
    await page.tap("#lesson-start");
    for (let step = 0; step < 7; step++) {
      await expect(page.locator(".pointed-at")).toBeInViewport();
      await expect(page.locator("#lesson-text")).toBeInViewport();
      await page.tap("#lesson-next");
    }
  });

  test("a scroll changes neither the moment nor the cell, and a tap does", async ({
    page,
    context,
  }) => {
    await startDuel(page);
    const devTools = await context.newCDPSession(page);
    const state = async () => [
      await page.inputValue("#timeline"),
      await page.innerText("#listing-title"),
    ];
    for (const part of ["#time-frame", "#listing"]) {
      await page.locator(part).evaluate((it) => it.scrollIntoView({ block: "center" }));
      const before = await state();
      const top = await page.evaluate(() => scrollY);
      const { x, y, width } = (await page.locator(part).boundingBox())!;
      const at = (down: number) => [{ x: x + width / 2, y: y + 10 + down }];
      await devTools.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: at(0) });
      for (const down of [20, 40, 60, 80, 80, 80])
        await devTools.send("Input.dispatchTouchEvent", {
          type: "touchMove",
          touchPoints: at(down),
        });
      await devTools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
      await expect.poll(() => page.evaluate(() => scrollY)).toBeLessThan(top);
      expect(await state()).toEqual(before);
      await page.tap(part, { position: { x: width / 2, y: 10 } });
      await expect.poll(state).not.toEqual(before);
    }
  });
});

test("at 1280 by 800 the headline is whole, and the buffers are in view", async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 800 });
  await visit(page);
  await page.click("#machine-rvm");
  await setRules(page, { rvms: 3 });
  await expect(page.locator("#buffers")).toBeInViewport({ ratio: 1 });
  const isCut = (it: Element) =>
    it.scrollWidth > it.clientWidth || it.scrollHeight > it.clientHeight;
  expect(await page.locator("#headline").evaluate(isCut)).toBe(false);
});

for (const width of [390, 1024, 1440]) {
  test(`nothing spills out of a window of ${width}`, async ({ page }) => {
    await page.setViewportSize({ width, height: 800 });
    await visit(page);
    await openFiles(page, { [`${"long".repeat(40)}.red`]: `;name ${"W".repeat(300)}\njmp 0` });
    await expect(page.locator("#headline")).toContainText("WWW");
    for (const tool of ["score", "rules", "inspect"]) {
      await page.click(`#tab-${tool}`);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    }
  });
}
