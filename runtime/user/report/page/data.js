// SPDX-License-Identifier: GPL-2.0-or-later
// The run's data, and what is worked out from it. A function and a path are known by their numbers.
"use strict";

/** @typedef {"program" | "kernel" | "process" | "note" | "python"} Kind */
/** @typedef {[name: string, kind: Kind, file: string]} Func */
/** @typedef {[path: number, weight: number, owner: number, isIdle: number]} Sample */
/** @typedef {[pid: number, tid: number, name: string]} Owner */
/** @typedef {[label: string, path: number, start: number, end: number, owner: number, role: "whole" | "outline" | "part"]} Span in microseconds */
/** @typedef {{name: string, unit: string, grouping: number, samples: Sample[]}} Profile */
/** @typedef {{func: number, self: number, total: number}} Weight */
/** @typedef {[start: number, end: number]} TimeRange */

const SPANS_PROFILE = "spans";
const EVERYTHING = -1;

/** @param {string} id */
function element(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {{note: string, functions: Func[], paths: number[][], owners: Owner[], profiles: Profile[], spans: Span[]}} */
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
		.filter(span => span[5] !== "outline")
		.map(([, path, start, end, owner]) => /** @type {Sample} */ ([path, Math.round(Math.min(end, to) - Math.max(start, from)), owner, 0]))
		.filter(([, weight]) => weight > 0);
}

/**
 * What stands for an owner in each grouping but the first, as in grouping.c.
 * @type {((process: string, owner: Owner) => string)[]}
 */
const GROUP_LABELS = [
	(process, [pid]) => `${process} (${pid})`,
	(process, [, , name]) => `${process}/${name}`,
	(process, [pid, tid, name]) => `${process}/${name} (${pid}/${tid})`,
];

/** @type {Map<string, number>} */
const groupFunctions = new Map();
/** @type {Map<string, number>} */
const groupPaths = new Map();

/** @template T @param {Map<string, number>} known @param {string} key @param {T[]} list @param {() => T} make */
function numberOf(known, key, list, make) {
	if (!known.has(key)) known.set(key, list.push(make()) - 1);
	return known.get(key) ?? 0;
}

/**
 * Puts each sample under its owner's group. A group becomes one more function, at the root of paths of its own.
 * @param {Sample[]} samples
 * @param {number} grouping
 * @returns {Sample[]}
 */
function regrouped(samples, grouping) {
	return !grouping ? samples : samples.map(([path, weight, owner, isIdle]) => {
		const [process] = describe(data.paths[path][0]);
		const label = data.owners[owner][1] ? GROUP_LABELS[grouping - 1](process, data.owners[owner]) : `${process} (thread not known)`;
		const root = numberOf(groupFunctions, label, data.functions, () => /** @type {Func} */ ([label, "process", ""]));
		return [numberOf(groupPaths, `${root} ${path}`, data.paths, () => [root, ...data.paths[path].slice(1)]), weight, owner, isIdle];
	});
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

/**
 * A sample counts for the caller of its outermost call, so that the callers of a recursive function add up to the whole.
 * @param {Sample[]} samples
 * @param {number} callee
 */
function callersOf(samples, callee) {
	return weigh(samples, path => path.indexOf(callee) > 0 ? [path[path.indexOf(callee) - 1]] : []);
}

/** @param {number} value */
function grouped(value) {
	return String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** @param {number} part @param {number} whole */
function percent(part, whole) {
	return `${(100 * part / (whole || 1)).toFixed(1)}%`;
}
