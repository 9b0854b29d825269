import { readFileSync } from "node:fs";

import { expect } from "@playwright/test";

import { DUCK, openFiles, pointAt, retype, SNIPER, startDuel, test, visit } from "./visitor";

test("a mistake is underlined whole, and the labels are still known", async ({ page }) => {
  await visit(page);
  await retype(page, "gap equ CORESIZE/4\nmov bomb, nowhere\nbomb dat 0, gap\n");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("nowhere");
  await expect(page.locator("#diagnosis")).toContainText("Line 2: `nowhere` is not defined");
  await expect(page.locator("#headline")).toContainText("last version that assembled");
  await pointAt(page, "gap");
  await expect(page.locator(".explanation")).toContainText("Its value is 2000.");
  await pointAt(page, "bomb");
  await expect(page.locator(".explanation")).toContainText("The label of instruction 1");
  await page.keyboard.type("jmp bo");
  await expect(page.locator(".cm-completionLabel")).toHaveText(["bomb"]);
});

test("DCoreWars has its own colours, completions and explanations", async ({ page }) => {
  await visit(page);
  await page.click("#machine-rvm");
  await retype(page, "top: addi $t0, $t0, -3 # 🐛\nj top\n");
  await pointAt(page, "addi");
  await expect(page.locator(".explanation")).toContainText("Set $8 to $8 - 3.");
  await expect(page.locator(".cm-line span", { hasText: "🐛" })).toHaveText("# 🐛");
  await page.keyboard.type("li $1, SYS_RA");
  await expect(page.locator(".cm-completionLabel")).toHaveText(["SYS_RANDOM"]);
  await expect(page.locator(".cm-lintRange-error")).toHaveText("SYS_RA");
});

test("a warrior for another hill offers that hill's rules", async ({ page }) => {
  await visit(page);
  await retype(page, ";assert CORESIZE == 800\njmp 0");
  await page.locator(".cm-lintRange-error").first().hover();
  await page.getByRole("button", { name: /Use the tiny rules/ }).click();
  await expect(page.locator("#headline")).toContainText("800 cells");
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(0);
});

test("work survives a reload, another file of its name, and another tab", async ({
  page,
  context,
}) => {
  await startDuel(page);
  await retype(page, ";name Edited\njmp 0");
  await page.reload();
  await expect(page.locator("#headline")).toContainText("Edited and Duck");

  const other = await context.newPage();
  await visit(other);
  await retype(other, ";name Again\njmp 0");
  await expect(page.locator(".cm-content")).toContainText("Again");

  await openFiles(page, { "sniper.red": SNIPER });
  await expect(page.locator("#seats")).toContainText("sniper-2.red");
  await page.click("#choose");
  await page.getByRole("button", { name: /^sniper.red/ }).click();
  const download = page.waitForEvent("download");
  await page.click("#download");
  expect(readFileSync(await (await download).path(), "utf8")).toBe(";name Again\njmp 0");
});

test("storage of format 1 opens whole, and damaged storage is passed over", async ({ page }) => {
  await visit(page);
  const sample = JSON.parse(readFileSync("tests/fixtures/storage-v1.json", "utf8"));
  await page.evaluate((sample) => Object.assign(localStorage, sample), sample);
  await page.reload();
  await expect(page.locator("#headline")).toHaveText(
    "Kept and Kiln fight for 800 cells of memory.",
  );
  await expect(page.locator("#round")).toHaveValue("3");
  await page.evaluate(() => localStorage.setItem("ferromars/1/scene/mars", '{"warriors":7}'));
  await page.reload();
  await page.click("#choose");
  await expect(page.locator("#choices")).toContainText("kept.red");
});

test("a dropped file takes the seat", async ({ page }) => {
  await visit(page);
  const dataTransfer = await page.evaluateHandle((source) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([source], "duck.red"));
    return transfer;
  }, DUCK);
  await page.dispatchEvent(".cm-content", "drop", { dataTransfer });
  await expect(page.locator("#headline")).toContainText("Duck and Lodestone");
});

test("files are read as people save them, and others are refused by name", async ({ page }) => {
  await visit(page);
  const source = ";name Café\r\nmov\u00a00, 1\r\n\x1a";
  const image = readFileSync("../cli/tests/fixtures/3aa23f9/alloy.rci");
  const files: [string, Buffer, string][] = [
    ["wide.RED", Buffer.from(`\ufeff${source}`, "utf16le"), "Café and"],
    ["alloy.rci", image, "Alloy and"],
    ["old.red", Buffer.from(source.replaceAll("\n", ""), "latin1"), "Café and"],
  ];
  for (const [name, contents, headline] of files) {
    await openFiles(page, { [name]: contents });
    await expect(page.locator("#headline")).toContainText(headline);
  }
  const refused: [string, Buffer, string][] = [
    ["hill.zip", Buffer.from("PK\x03\x04\0\0\0\0"), "archive"],
    ["cut.rci", image.subarray(0, 40), "image"],
    ["huge.red", Buffer.alloc(5 << 20, ";"), "4 MiB"],
  ];
  for (const [name, contents, cause] of refused) {
    await openFiles(page, { [name]: contents });
    await expect(page.locator("#notice")).toContainText(
      new RegExp(`${name} was not opened.*${cause}`),
    );
  }
});
