// SPDX-License-Identifier: GPL-2.0-or-later
// Sums the weights under a node of a call tree: by path, by function and by line.

/** @typedef {{func: number, self: Weight, total: Weight, reasons: Map<string, number> | null}} FunctionWeight */
/** @typedef {{location: number, self: Weight, total: Weight}} LineWeight */

/** @param {CallNode} node @param {Float64Array} values by entry */
function sumByPath({runs, tree: {stacks, entries: {path}}}, values) {
	const sums = new Float64Array(stacks.tables.paths.rows);
	for (let run = 0; run < runs.length; run += 3)
		for (let entry = runs[run], end = runs[run + 1]; entry < end; entry++) sums[path[entry]] += values[entry];
	return sums;
}

/** The weight of each path under a node of a call tree. */
class PathWeights {
	/** @param {CallNode} node @param {Profile} profile */
	constructor(node, profile) {
		const {stacks, entries} = node.tree;
		this.stacks = stacks;
		this.profile = profile;
		this.weight = sumByPath(node, entries.weight);
		this.before = entries.beforeSums ? sumByPath(node, entries.before) : new Float64Array(this.weight.length);
	}

	/** @param {(path: number, weight: number, before: number) => void} visit */
	forEach(visit) {
		for (let path = 0; path < this.weight.length; path++)
			if (this.weight[path] || this.before[path]) visit(path, this.weight[path], this.before[path]);
	}

	/**
	 * Each function's total of those weights. The paths are sorted, so they are read as a trace would be: a frame is entered at the
	 * first path that has it and left after the last, and weighs what came between. A recursive function counts only at its outermost
	 * frame.
	 * @param {Float64Array} weights
	 */
	totalsOf(weights) {
		const {funcs, starts, functions, tables: {paths: {shared}}} = this.stacks;
		const totals = new Float64Array(functions.length), openFrames = new Int32Array(functions.length);
		let sum = 0, start = 0, depth = 0, common = 0;
		const leaveTo = (/** @type {number} */ kept) => {
			for (; depth > kept; depth--) if (!--openFrames[funcs[start + depth]]) totals[funcs[start + depth]] += sum;
		};
		for (let path = 0; path < weights.length; path++) {
			common = Math.min(common, shared[path]);
			if (!weights[path]) continue;
			leaveTo(common);
			start = starts[path];
			for (common = starts[path + 1] - start - 1; depth < common;) {
				const func = funcs[start + ++depth];
				if (!openFrames[func]++) totals[func] -= sum;
			}
			sum += weights[path];
		}
		leaveTo(0);
		return totals;
	}

	/** @param {boolean} withReasons @returns {Map<number, FunctionWeight>} */
	byFunction(withReasons) {
		const {stacks} = this, {funcs, starts} = stacks, count = stacks.functions.length;
		const totals = this.totalsOf(this.weight), totalsBefore = this.totalsOf(this.before);
		/** @type {FunctionWeight[]} */
		const found = new Array(count);
		/** @type {Map<number, FunctionWeight>} */
		const weights = new Map();
		for (let func = 0; func < count; func++) {
			if (!totals[func] && !totalsBefore[func]) continue;
			found[func] = {func, self: {weight: 0, before: 0}, total: {weight: totals[func], before: totalsBefore[func]}, reasons: null};
			weights.set(func, found[func]);
		}
		this.forEach((path, weight, before) => {
			const charged = found[funcs[starts[path] + stacks.chargedDepth(path, this.profile)]], reason = withReasons ? stacks.reasonFor(path) : "";
			// Beside weights of over 2^53, a small one can be lost to rounding.
			if (!charged) return;
			charged.self.weight += weight;
			charged.self.before += before;
			if (!reason) return;
			charged.reasons ??= new Map();
			charged.reasons.set(reason, (charged.reasons.get(reason) ?? 0) + weight + before);
		});
		return weights;
	}

	/**
	 * The function's weight at each of its locations, and in the paths that have it more than once.
	 * @param {number} func
	 */
	byLine(func) {
		const {funcs, locations, starts} = this.stacks, {outermost, innermost} = this.stacks.depthsOf(func);
		/** @type {Map<number, LineWeight & {latestPath: number}>} */
		const lines = new Map();
		let recursive = 0;
		this.forEach((path, weight, before) => {
			for (let at = starts[path] + outermost[path]; at <= starts[path] + innermost[path]; at++) {
				if (funcs[at] !== func) continue;
				const location = locations[at];
				const line = lines.get(location) ?? {location, self: {weight: 0, before: 0}, total: {weight: 0, before: 0}, latestPath: -1};
				if (line.latestPath < 0) lines.set(location, line);
				if (line.latestPath !== path) line.total.weight += weight;
				if (at === starts[path] + this.stacks.chargedDepth(path, this.profile)) line.self.weight += weight;
				line.latestPath = path;
			}
			if (innermost[path] > outermost[path]) recursive += weight + before;
		});
		return {lines: [...lines.values()], recursive};
	}
}
