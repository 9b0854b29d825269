/** The search library gives the command line's results in WebAssembly. */

import { readFileSync } from "node:fs";

import { expect, test } from "@playwright/test";

import { evolve, initSync } from "../generated/evolve.js";
import { ferromars, save, SNIPER } from "./visitor";

test("a search breeds the same warrior as `evolve`", () => {
  initSync({ module: readFileSync("generated/evolve_bg.wasm") });
  const code = evolve(SNIPER, 20000);

  save("sniper.red", SNIPER);
  const { winners } = ferromars("evolve --rules nano --against sniper.red --budget 20000");
  expect(code).toContain("end");
  expect(winners[0].source).toContain(code);
});
