/** The main paths in Firefox and WebKit, through WebDriver, since Playwright drives only its own builds of those. */

import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";

import { expect, test } from "@playwright/test";
import { Builder, By, Key, type WebDriver } from "selenium-webdriver";

import { DUCK, ferromars, save, shown, SNIPER } from "../tests/visitor";

const BROWSERS = [
  { driver: "geckodriver", port: 4179, capabilities: { browserName: "firefox" } },
  { driver: "WebKitWebDriver", port: 4180, capabilities: { browserName: "MiniBrowser" } },
];

for (const { driver, port, capabilities } of BROWSERS) {
  test(`editing, debugging, links and jobs through ${driver}`, async ({ baseURL }) => {
    test.slow();
    const server = spawn(driver, [`--port=${port}`], { stdio: "ignore" });
    const address = `http://127.0.0.1:${port}`;
    try {
      await expect(() => fetch(`${address}/status`)).toPass();
      const browser = await new Builder()
        .usingServer(address)
        .withCapabilities(capabilities)
        .build();
      await walkThrough(browser, baseURL!).finally(async () => {
        writeFileSync(test.info().outputPath("end.png"), await browser.takeScreenshot(), "base64");
        await browser.quit();
      });
    } finally {
      server.kill();
    }
  });
}

async function walkThrough(browser: WebDriver, address: string) {
  const find = (selector: string) => browser.findElement(By.css(selector));
  const click = (selector: string) => find(selector).click();
  const read = (selector: string, property = "textContent") =>
    browser.executeScript<string>(
      "return document.querySelector(arguments[0])?.[arguments[1]] ?? ''",
      selector,
      property,
    );
  const see = (selector: string, words: string) =>
    expect.poll(() => read(selector)).toContain(words);
  const type = async (selector: string, text: string) => {
    await click(selector);
    await browser.actions().keyDown(Key.CONTROL).sendKeys("a").keyUp(Key.CONTROL).perform();
    await browser.actions().sendKeys(text.replaceAll("\n", Key.RETURN)).perform();
  };

  await browser.manage().window().setRect({ width: 1500, height: 950 });
  await browser.get(address);
  await see("#story", "Foil holds");
  await click("#machine-rvm");
  await click("#to-end");
  await see("#headline", " after ");
  await click("#machine-mars");

  await click("#seats button:last-child");
  await type(".cm-content", DUCK);
  await click("#seats button:first-child");
  await type(".cm-content", SNIPER);
  await see("#headline", "Sniper and Duck");
  await browser.navigate().refresh();
  await see("#headline", "Sniper and Duck");

  await click("#why-lost");
  await see("#story", "Duck died");
  await click("#who-wrote");
  await see(".shown-line", "mov bomb, @bomb");
  const step = await read("#timeline", "value");
  await click("#share");
  const link = await read("#link", "value");
  await browser.get("about:blank");
  await browser.get(link);
  await see("#visit", "came from a link");
  await expect.poll(() => read("#timeline", "value")).toBe(step);
  await click("#visit-end");

  save("sniper.red", SNIPER);
  await click("#tab-rules");
  await click("[name=preset]");
  await browser.actions().sendKeys("nano", Key.RETURN).perform();
  await see("#headline", "80 cells");
  await click("#tab-score");
  await click("#start-score");
  await see("#total", shown(ferromars("score sniper.red --rules nano --margin 5").warriors[0]));
  await click("#start-explain");
  await see("#results", "What went wrong first");
  await see(".usage", "%");

  await click("#evolving summary");
  await type("#evolve-budget", `50000${Key.TAB}r`);
  await click("#start-evolve");
  await see("#results pre", ferromars("evolve --rules nano --budget 50000").winners[0].source);
  expect(await read("#notice-text")).toBe("");
}
