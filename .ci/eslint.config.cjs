// SPDX-License-Identifier: GPL-2.0-or-later
// The page's scripts share one scope, which ESLint cannot see across files. tsc checks their names.
const {recommended} = require("@eslint/js").configs;

module.exports = [{
	languageOptions: {ecmaVersion: 2021, sourceType: "script"},
	rules: {
		...recommended.rules, "no-undef": "off", "no-unused-vars": ["error", {vars: "local", argsIgnorePattern: "^_"}],
		"eqeqeq": "error", "no-var": "error", "prefer-const": ["error", {destructuring: "all"}], "no-eval": "error",
		"no-restricted-properties": ["error", {property: "innerHTML"}, {property: "outerHTML"}, {property: "insertAdjacentHTML"}],
	},
}];
