import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/dist/", ".tools/", "outputs/", "statics/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["eslint.config.js", "**/build.js"], languageOptions: { globals: globals.node } },
];
