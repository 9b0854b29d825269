/** The pages of a live hill, in a browser. */

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";

import { test as base, expect, type Page } from "@playwright/test";

import { BINARY, retype } from "./visitor";

const EMBER = execFileSync(BINARY, ["corpus", "ember"], { encoding: "utf8" });

const test = base.extend<{ hills: string; token: string }>({
  // eslint-disable-next-line no-empty-pattern
  token: async ({}, use, info) => {
    const cwd = info.outputPath();
    mkdirSync(cwd, { recursive: true });
    const run = (words: string) =>
      execFileSync(BINARY, words.split(" "), { cwd, encoding: "utf8", stdio: "pipe" });
    run("hill create nano corpus:nano/mote.red --rules nano");
    run("hill submit nano corpus:nano/grain.red --player A-player-with-a-very-long-name");
    run("hill submit nano corpus:nano/flake.red --player South");
    await use(JSON.parse(run("hill invite nano North --format json")).invitations[0].token);
  },
  hills: async ({ token }, use, info) => {
    expect(token).not.toBe("");
    const options = ["--listen", "127.0.0.1:0", "--open-registration", "--sources"];
    const page = ["--page", `${process.cwd()}/dist`];
    const cwd = info.outputPath();
    const server = spawn(`${BINARY}-server`, ["nano", ...options, ...page], { cwd });
    const [line] = await once(server.stdout, "data");
    await use(String(line).trim().split(" ").pop()!);
    server.kill();
  },
});

async function expectToFit(page: Page) {
  expect(await page.locator("html").evaluate((root) => root.scrollWidth)).toBeLessThanOrEqual(390);
}

test.describe("on a phone with no JavaScript", () => {
  test.use({ javaScriptEnabled: false, viewport: { width: 390, height: 800 } });

  test("a player enters a warrior through the form, and sees its rank", async ({
    page,
    hills,
    token,
  }) => {
    await page.goto(hills);
    await page.getByRole("link", { name: "Enter a warrior" }).click();
    await page.getByLabel("Your token").fill(token);
    const mistaken = `\n${EMBER.replace("mov", "mvo")}`;
    await page.getByLabel("Source").fill(mistaken);
    await page.getByRole("button", { name: "Enter it" }).click();
    await expect(page.getByRole("alert")).toContainText("line");
    await expect(page.getByLabel("Source")).toHaveValue(mistaken);
    await expectToFit(page);

    await page.getByLabel("Source").fill(EMBER);
    await page.getByRole("button", { name: "Enter it" }).click();
    await expect(page.locator("#fate")).toContainText("It entered the hill at rank 1");
    await expect(page.locator(".match-ups tbody tr")).toHaveCount(3);
    await expectToFit(page);
    const address = page.url();

    await page.getByRole("link", { name: "Standings" }).click();
    await expect(page.locator("#standings tbody tr").first()).toContainText(/^1North.*Ember/);
    await expect(page.locator("table.map")).toContainText("North's Ember");
    await expectToFit(page);

    await page.getByRole("link", { name: "Your page" }).click();
    await page.getByText("Withdraw").click();
    await page.getByRole("button", { name: "Take it off the hill" }).click();
    await expect(page.getByText("Withdraw")).toHaveCount(0);
    await page.getByRole("button", { name: "Sign out" }).click();
    await expect(page.getByRole("button", { name: "Sign in" })).toBeVisible();
    await page.goto(address);
    await expect(page.locator("#fate")).toContainText("rank 1");
    await expect(page.locator("pre")).toHaveCount(0);
  });

  test("a newcomer registers, and tries a file", async ({ page, hills }) => {
    await page.goto(`${hills}me`);
    await page.getByLabel("Your public name").fill("West");
    await page.getByRole("button", { name: "Register" }).click();
    await expect(page.locator("#token")).toContainText("fm_");
    await page.goto(`${hills}hills/nano/enter`);
    const file = { name: "ember.red", mimeType: "text/plain", buffer: Buffer.from(EMBER) };
    await page.getByLabel("Or a file").setInputFiles(file);
    await page.getByRole("button", { name: "Try it" }).click();
    await expect(page.locator("#fate")).toContainText("It would enter the hill at rank 1");
  });
});

test("match-ups fit a phone, sort, mark the worst, and can be watched", async ({ page, hills }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await page.goto(`${hills}hills/nano/warriors/3.html`);
  await expectToFit(page);
  const isClipped = (cells: Element[]) => cells.some((it) => it.scrollWidth > it.clientWidth);
  expect(await page.locator(".match-ups td").evaluateAll(isClipped)).toBe(false);

  const rows = page.locator(".match-ups tbody tr");
  await page.getByRole("button", { name: "Score" }).click();
  await expect(rows.last()).toContainText("worst");
  await page.getByRole("button", { name: "Score" }).click();
  await expect(rows.first()).toContainText("worst");

  await page.getByRole("link", { name: "Watch" }).first().click();
  await expect(page.locator("#cycle")).not.toHaveValue("");
  await expect(page.locator("body")).toContainText("Flake");
});

test("the heat map names warriors as well as players", async ({ page, hills }) => {
  await page.goto(`${hills}hills/nano`);
  await page.locator("#map").hover({ position: { x: 150 + 28 + 14, y: 150 + 14 } });
  await expect(page.locator("#readout")).toContainText(/South's Flake against .*'s Grain/);
});

test("the editor that a hill serves takes its rules, and enters a warrior", async ({
  page,
  hills,
  token,
}) => {
  await page.goto(`${hills}me`);
  await page.getByLabel("Your token").fill(token);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.goto(`${hills}play/`);
  await page.click("#enter-hill");
  await page.getByRole("button", { name: "Use its rules here" }).click();
  await expect(page.locator("#headline")).toContainText("80 cells");
  await retype(page, EMBER);
  await page.click("#enter-hill");
  const opened = page.waitForEvent("popup");
  await page.getByRole("button", { name: "Enter it" }).click();
  await expect((await opened).locator("#fate")).toContainText("It entered the hill at rank 1");
});
