// SPDX-License-Identifier: GPL-2.0-or-later
// What the reader has chosen. It lives after the # of the page's address, so a reload, Back and a shared link all restore it.

/** Each choice is a text or a list of them. One that is empty has its default, and is left out of the address. */
const NO_CHOICES = {
	profile: "",
	by: "",
	waits: "",
	/** In seconds. */
	from: "",
	to: "",
	pid: "",
	tid: "",
	/** "inverted" or "merged". */
	view: "",
	/** The keys of the functions that lead to the frame that is zoomed into, in the top-down tree and then in the inverted one. */
	zoom: /** @type {string[]} */ ([]),
	up: /** @type {string[]} */ ([]),
	function: "",
	search: "",
	sort: "",
	/** A moment, as a thread's number and nanoseconds, and perhaps the thread that it woke then: "12/1500000/7". */
	at: "",
	span: "",
	/** "1" highlights the critical path. */
	path: "",
	theme: "",
};

/** @typedef {typeof NO_CHOICES} Choices */

/** @returns {Choices} */
function readAddress() {
	const given = new URLSearchParams(location.hash.slice(1));
	return /** @type {Choices} */ (Object.fromEntries(Object.entries(NO_CHOICES).map(
		([key, blank]) => [key, Array.isArray(blank) ? given.getAll(key) : given.get(key) ?? ""])));
}

/** @param {Choices} choices @param {boolean} replaces whether Back passes over the choices before */
function writeAddress(choices, replaces) {
	const pairs = Object.entries(choices).flatMap(([key, value]) => [value].flat().filter(Boolean).map(text => [key, text]));
	const hash = `#${new URLSearchParams(pairs)}`;
	if (hash !== (location.hash || "#")) history[replaces ? "replaceState" : "pushState"](null, "", hash);
}

/** @param {TimeRange | null} range */
function rangeChoices(range) {
	const [from, to] = range?.map(time => (time / 1e9).toFixed(9).replace(/\.?0+$/, "")) ?? ["", ""];
	return {from, to};
}

/** @param {CallNode} node */
function routeKeys(node) {
	return node.route.map(func => node.tree.stacks.functions[func].key);
}
