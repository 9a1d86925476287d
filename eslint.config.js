import js from "@eslint/js";

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off", // TypeScript checks this
      curly: "error",
      eqeqeq: "error",
      "no-eval": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      // Links and files come from other people, so their text must never be parsed as markup.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"].map((property) => ({ property })),
      ],
    },
  },
];
