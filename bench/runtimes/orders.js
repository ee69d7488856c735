// SPDX-License-Identifier: GPL-2.0-or-later
// Works for ever, in recursion, closures, JSON and garbage. It prints a line once it is warm.
"use strict";

/** @param {number} size @returns {number} */
function price(size) {
	return size < 2 ? size : price(size - 1) + price(size - 2);
}

function tally() {
	return JSON.parse(JSON.stringify(Array.from({length: 500}, (_, i) => ({name: `item${i}`})))).length;
}

for (let round = 0, sum = 0; ; round++) {
	sum += price(23) + tally();
	if (round === 50) console.log(sum);
}
