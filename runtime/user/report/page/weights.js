// SPDX-License-Identifier: GPL-2.0-or-later
// Narrows a profile's weights, and sums them by path, by function and by line.

/** @typedef {{grouping: number, range: TimeRange | null, owners: Uint8Array | null, waits: "held" | "idle" | "all"}} Filter */

/** The weights that pass a filter. An entry is a path under a group, with the sum of its weights. */
class Entries {
	/** @param {Stacks} stacks @param {Profile} profile @param {Filter} filter @param {boolean} compares */
	constructor(stacks, profile, {grouping, range, owners, waits}, compares) {
		const {rows, start, length, path: paths, owner: ownerOf, amount, isIdle} = profile.weights, {pid} = stacks.tables.owners;
		const room = grouping ? rows : Math.min(rows, stacks.starts.length);
		this.path = new Int32Array(room);
		this.group = new Int32Array(room);
		this.weight = new Float64Array(room);
		this.before = new Float64Array(room);
		this.count = 0;
		/** The weight that only the choice of waits left out. */
		this.otherWaits = 0;

		const [from, to] = range && profile.hasTimes ? range : [-Infinity, Infinity];
		const unwanted = waits === "all" ? -1 : Number(waits === "held");
		const latestEntry = new Int32Array(stacks.starts.length).fill(-1);
		const processes = Int32Array.from({length: stacks.starts.length - 1}, (_, path) => stacks.processOf(path));
		const groups = new Int32Array(pid.length), groupedProcesses = new Int32Array(pid.length).fill(-1);
		/** @type {Map<number, number>} */
		const groupsByProcess = new Map();
		for (let row = 0; row < rows; row++) {
			const begin = start[row], end = begin + length[row], owner = ownerOf[row];
			if (end < from || begin > to || (owners && !owners[owner])) continue;
			const part = begin >= from && end <= to ? amount[row] : amount[row] * (Math.min(end, to) - Math.max(begin, from)) / length[row];
			if (isIdle[row] === unwanted) this.otherWaits += part;
			if (isIdle[row] === unwanted || !(part > 0)) continue;

			const path = paths[row], process = processes[path];
			if (groupedProcesses[owner] !== process) {
				groupedProcesses[owner] = process;
				groups[owner] = (grouping ? undefined : groupsByProcess.get(process)) ?? stacks.groupOf(grouping, process, owner);
				groupsByProcess.set(process, groups[owner]);
			}
			let entry = latestEntry[path];
			if (entry < 0 || (grouping && this.group[entry] !== groups[owner])) {
				entry = latestEntry[path] = this.count++;
				this.path[entry] = path;
				this.group[entry] = groups[owner];
			}
			if (compares && !pid[owner]) this.before[entry] += part * profile.scale;
			else this.weight[entry] += part;
		}
	}
}

/** @typedef {{func: number, self: Weight, total: Weight, reasons: Map<string, number> | null}} FunctionWeight */
/** @typedef {{location: number, self: Weight, total: Weight}} LineWeight */

/** The weight of each path under a node of a call tree. */
class PathWeights {
	/** @param {CallNode} node @param {Profile} profile */
	constructor(node, profile) {
		const {stacks, entries} = node.tree;
		this.stacks = stacks;
		this.profile = profile;
		this.weight = new Float64Array(stacks.starts.length - 1);
		this.before = new Float64Array(this.weight.length);
		const {members} = node;
		for (let i = 0; i < members.length; i++) {
			this.weight[entries.path[members[i]]] += entries.weight[members[i]];
			this.before[entries.path[members[i]]] += entries.before[members[i]];
		}
	}

	/** @param {(path: number, weight: number, before: number) => void} visit */
	forEach(visit) {
		for (let path = 0; path < this.weight.length; path++)
			if (this.weight[path] || this.before[path]) visit(path, this.weight[path], this.before[path]);
	}

	/**
	 * A recursive function counts once for a path.
	 * @param {boolean} withReasons
	 * @returns {Map<number, FunctionWeight>}
	 */
	byFunction(withReasons) {
		const {stacks} = this, {funcs, starts} = stacks, count = stacks.functions.length;
		const totals = new Float64Array(count), totalsBefore = new Float64Array(count), latestPath = new Int32Array(count).fill(-1);
		this.forEach((path, weight, before) => {
			for (let at = starts[path] + 1, end = starts[path + 1]; at < end; at++) {
				const func = funcs[at];
				if (latestPath[func] === path) continue;
				latestPath[func] = path;
				totals[func] += weight;
				totalsBefore[func] += before;
			}
		});
		/** @type {FunctionWeight[]} */
		const found = new Array(count);
		/** @type {Map<number, FunctionWeight>} */
		const weights = new Map();
		for (let func = 0; func < count; func++) {
			if (latestPath[func] < 0) continue;
			found[func] = {func, self: {weight: 0, before: 0}, total: {weight: totals[func], before: totalsBefore[func]}, reasons: null};
			weights.set(func, found[func]);
		}
		this.forEach((path, weight, before) => {
			const charged = found[funcs[stacks.chargedFrame(path, this.profile)]], reason = withReasons ? stacks.reasonFor(path) : "";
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
		const {funcs, locations, starts} = this.stacks;
		/** @type {Map<number, LineWeight & {latestPath: number}>} */
		const lines = new Map();
		let recursive = 0;
		this.forEach((path, weight, before) => {
			let calls = 0;
			for (let at = starts[path] + 1, end = starts[path + 1]; at < end; at++) {
				if (funcs[at] !== func) continue;
				const location = locations[at];
				const line = lines.get(location) ?? {location, self: {weight: 0, before: 0}, total: {weight: 0, before: 0}, latestPath: -1};
				if (line.latestPath < 0) lines.set(location, line);
				if (line.latestPath !== path) line.total.weight += weight;
				if (at === this.stacks.chargedFrame(path, this.profile)) line.self.weight += weight;
				line.latestPath = path;
				calls++;
			}
			if (calls > 1) recursive += weight + before;
		});
		return {lines: [...lines.values()], recursive};
	}
}
