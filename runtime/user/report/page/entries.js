// SPDX-License-Identifier: GPL-2.0-or-later
// Narrows a profile's weights to a range, a thread and a kind of wait.
//
// An entry is a path under a group. Entries are sorted by group and then by path, so those that start with the same frames lie
// together. That order depends only on the profile and the grouping, so a new range only has to sum the weights again.

/** @typedef {{range: TimeRange | null, owners: Uint8Array | null, waits: "held" | "idle" | "all"}} Filter */

/**
 * A counting sort, which keeps the order of equal keys.
 * @param {Int32Array} items
 * @param {Int32Array} keys by item
 * @param {number} keyCount
 */
function sortByKeys(items, keys, keyCount) {
	const places = new Int32Array(keyCount + 1), sorted = new Int32Array(items.length);
	for (let i = 0; i < keys.length; i++) places[keys[i] + 1]++;
	for (let key = 0; key < keyCount; key++) places[key + 1] += places[key];
	for (let i = 0; i < items.length; i++) sorted[places[keys[items[i]]]++] = items[i];
	return sorted;
}

/**
 * The sum of the values before each place, so that any run of them is summed by one subtraction.
 * @param {Float64Array} values
 * @param {Float64Array} sums room for the result
 */
function runningSums(values, sums = new Float64Array(values.length + 1)) {
	for (let i = 0; i < values.length; i++) sums[i + 1] = sums[i] + values[i];
	return sums;
}

/** Every entry that a profile has under one grouping, and the entry of each of its weights. */
class EntryIndex {
	/** @param {Stacks} stacks @param {Profile} profile @param {number} grouping */
	constructor(stacks, profile, grouping) {
		const {rows, path: paths, owner: owners} = profile.weights, groups = new Int32Array(rows), unsorted = new Int32Array(rows);
		const ownersGroups = new Int32Array(stacks.tables.owners.rows), ownersProcesses = new Int32Array(ownersGroups.length).fill(-1);
		for (let row = 0; row < rows; row++) {
			const owner = owners[row], process = stacks.processOf(paths[row]);
			if (ownersProcesses[owner] !== process) ownersGroups[owner] = stacks.groupOf(grouping, ownersProcesses[owner] = process, owner);
			groups[row] = ownersGroups[owner];
			unsorted[row] = row;
		}
		const sorted = sortByKeys(sortByKeys(unsorted, paths, stacks.tables.paths.rows), groups, stacks.functions.length);
		this.stacks = stacks;
		this.profile = profile;
		this.path = new Int32Array(rows);
		this.group = new Int32Array(rows);
		this.entryOfRow = new Int32Array(rows);
		let last = -1;
		for (let i = 0; i < rows; i++) {
			const row = sorted[i];
			if (last < 0 || this.path[last] !== paths[row] || this.group[last] !== groups[row]) {
				this.path[++last] = paths[row];
				this.group[last] = groups[row];
			}
			this.entryOfRow[row] = last;
		}
		const count = last + 1;
		/** These arrays can have a million cells, so each Entries takes over that of the one before. */
		this.room = {path: new Int32Array(count), group: new Int32Array(count), weight: new Float64Array(count),
			before: new Float64Array(count), weightSums: new Float64Array(count + 1)};
	}
}

/**
 * Sums the weights that pass the filter into the index's room, and returns the weight that only the choice of waits left out.
 * @param {EntryIndex} index
 * @param {Filter} filter
 * @param {Int32Array | null} sides in a comparison, 0 for each owner that is the run before
 */
function sumEntries({profile, entryOfRow, room: {weight, before}}, {range, owners, waits}, sides) {
	const {scale, weights: {rows, start, length, owner, amount, isIdle}} = profile, unwanted = waits === "all" ? -1 : Number(waits === "held");
	const [from, to] = range && profile.hasTimes ? range : [-Infinity, Infinity];
	let otherWaits = 0;
	for (let row = 0; row < rows; row++) {
		const begin = start[row], end = begin + length[row];
		if (end < from || begin > to || (owners && !owners[owner[row]])) continue;
		const part = begin >= from && end <= to ? amount[row] : amount[row] * (Math.min(end, to) - Math.max(begin, from)) / length[row];
		if (isIdle[row] === unwanted) otherWaits += part;
		else if (sides && !sides[owner[row]]) before[entryOfRow[row]] += part * scale;
		else weight[entryOfRow[row]] += part;
	}
	return otherWaits;
}

/**
 * Moves the entries that have some weight to the front of the index's room, and returns their count.
 * @param {EntryIndex} index
 * @param {boolean} compares
 */
function packEntries({path: paths, group: groups, room: {path, group, weight, before}}, compares) {
	let count = 0;
	for (let entry = 0; entry < weight.length; entry++) {
		if (weight[entry] === 0 && (!compares || before[entry] === 0)) continue;
		path[count] = paths[entry];
		group[count] = groups[entry];
		if (compares) before[count] = before[entry];
		weight[count++] = weight[entry];
	}
	return count;
}

/** The entries that have some weight under a filter. They last until the next are made from that index. */
class Entries {
	/** @param {EntryIndex} index @param {Filter} filter @param {boolean} compares */
	constructor(index, filter, compares) {
		const {path, group, weight, before, weightSums} = index.room;
		weight.fill(0);
		if (compares) before.fill(0);
		/** The weight that only the choice of waits left out. */
		this.otherWaits = sumEntries(index, filter, compares ? index.stacks.tables.owners.pid : null);
		this.count = packEntries(index, compares);
		this.path = path;
		this.group = group;
		this.weight = weight.subarray(0, this.count);
		this.before = before.subarray(0, this.count);
		this.weightSums = runningSums(this.weight, weightSums);
		this.beforeSums = compares ? runningSums(this.before) : null;
	}
}
