// SPDX-License-Identifier: GPL-2.0-or-later
// The run's data, and what is worked out from it. A function and a path are known by their numbers.
"use strict";

/** @typedef {"program" | "kernel" | "process" | "note" | "python"} Kind */
/** @typedef {[name: string, kind: Kind, file: string]} Func */
/** @typedef {[path: number, weight: number]} Sample */
/** @typedef {[label: string, path: number, start: number, end: number, thread: number]} Span in microseconds */
/** @typedef {{name: string, unit: string, samples: Sample[]}} Profile */
/** @typedef {{func: number, self: number, total: number}} Weight */
/** @typedef {[start: number, end: number]} TimeRange */

const SPANS_PROFILE = "spans";
const EVERYTHING = -1;

/** @param {string} id */
function element(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {{note: string, functions: Func[], paths: number[][], profiles: Profile[], spans: Span[]}} */
const data = JSON.parse(element("data").textContent ?? "");

/** @param {number} func @returns {Func} */
function describe(func) {
	return data.functions[func] ?? ["Everything", "process", ""];
}

/** A node's children are worked out only when it is first drawn or opened, which keeps a large profile quick. */
class CallNode {
	/** @param {number} func @param {CallNode | null} parent */
	constructor(func, parent) {
		this.func = func;
		this.parent = parent;
		/** @type {number} */
		this.depth = parent ? parent.depth + 1 : 0;
		/** @type {Sample[]} */
		this.samples = [];
		this.self = 0;
		this.total = 0;
		/** @type {CallNode[] | null} */
		this.known = null;
		this.isOpen = this.depth === 0;
	}

	/** @param {Sample} sample */
	add(sample) {
		this.samples.push(sample);
		this.total += sample[1];
		if (data.paths[sample[0]].length === this.depth) this.self += sample[1];
	}

	/** The heaviest first. */
	get children() {
		if (!this.known) {
			/** @type {Map<number, CallNode>} */
			const byFunction = new Map();
			for (const sample of this.samples) {
				const func = data.paths[sample[0]][this.depth];
				if (func === undefined) continue;
				if (!byFunction.has(func)) byFunction.set(func, new CallNode(func, this));
				byFunction.get(func)?.add(sample);
			}
			this.known = [...byFunction.values()].sort((a, b) => b.total - a.total);
		}
		return this.known;
	}
}

/** @param {Sample[]} samples */
function treeOf(samples) {
	const root = new CallNode(EVERYTHING, null);
	samples.forEach(sample => root.add(sample));
	return root;
}

/**
 * The part of each span that lies in the range.
 * @param {TimeRange} range
 * @returns {Sample[]}
 */
function spansWithin([from, to]) {
	return data.spans
		.map(([, path, start, end]) => /** @type {Sample} */ ([path, Math.round(Math.min(end, to) - Math.max(start, from))]))
		.filter(([, weight]) => weight > 0);
}

/**
 * Each function's weight. A recursive one counts once for a sample.
 * @param {Sample[]} samples
 * @param {(path: number[]) => number[]} functionsIn the last has the weight as its own
 */
function weigh(samples, functionsIn) {
	/** @type {Weight[]} */
	const weights = data.functions.map((_, func) => ({func, self: 0, total: 0}));
	const lastSample = new Int32Array(weights.length).fill(-1);
	samples.forEach(([path, weight], number) => {
		const functions = functionsIn(data.paths[path]);
		for (const func of functions) {
			if (lastSample[func] !== number) weights[func].total += weight;
			lastSample[func] = number;
		}
		if (functions.length) weights[functions[functions.length - 1]].self += weight;
	});
	return weights.filter(weight => weight.total);
}

/** @param {Sample[]} samples @param {number} callee */
function callersOf(samples, callee) {
	return weigh(samples, path => path.filter((_, i) => path[i + 1] === callee));
}

/** @param {number} value */
function grouped(value) {
	return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** @param {number} part @param {number} whole */
function percent(part, whole) {
	return `${(100 * part / (whole || 1)).toFixed(1)}%`;
}
