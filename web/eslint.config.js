import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist", "generated", "target", "test-results"] },
  js.configs.recommended,
  typescript.configs.recommended,
  // The scripts of the command line's reports, which `npm run check-reports` looks at.
  { files: ["page.js", "sort.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["src/**"],
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      // Text from a file or a link must stay text.
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
    },
  },
);
