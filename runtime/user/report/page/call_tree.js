// SPDX-License-Identifier: GPL-2.0-or-later
// Call trees. The top-down tree, the inverted one, and a function's callers and callees differ only in the frame at which each
// path is entered, and in the direction that it is read.
//
// A whole tree can have millions of nodes, so a node's children are found only when they are first wanted. The tree keeps its
// entries in one array, in which each node owns a run. Finding the children sorts that run by the next frame.

const INWARD = 1, OUTWARD = -1;
const PATH_ENDS = -2;

class CallTree {
	/**
	 * @param {Stacks} stacks
	 * @param {Entries} entries
	 * @param {ArrayLike<number>} members the entries to take
	 * @param {{func: number, direction: number, firstFrame: (path: number) => number | null}} shape
	 *   `firstFrame` gives the place in `stacks.funcs` of the root's child, or null to leave the path out.
	 */
	constructor(stacks, entries, members, {func, direction, firstFrame}) {
		this.stacks = stacks;
		this.entries = entries;
		this.direction = direction;
		this.order = new Int32Array(members.length);
		this.firstFrames = new Int32Array(entries.count);
		this.frameCounts = new Int32Array(entries.count);
		this.root = new CallNode(this, func, null);
		for (let i = 0; i < members.length; i++) {
			const entry = members[i], path = entries.path[entry], first = firstFrame(path);
			if (first === null) continue;
			this.order[this.root.to++] = entry;
			this.firstFrames[entry] = first;
			this.frameCounts[entry] = direction === INWARD ? stacks.starts[path + 1] - first : first - stacks.starts[path] + 1;
			this.root.weight += entries.weight[entry];
			this.root.before += entries.before[entry];
		}
		// Room for split() to work in.
		this.slots = new Int32Array(stacks.functions.length).fill(-1);
		this.sortKeys = new Int32Array(this.root.to);
		this.sorted = new Int32Array(this.root.to);
	}

	/** @param {Stacks} stacks @param {Entries} entries */
	static topDown(stacks, entries) {
		const members = new Int32Array(entries.count).map((_, entry) => entry);
		return new CallTree(stacks, entries, members, {func: EVERYTHING, direction: INWARD, firstFrame: path => stacks.starts[path]});
	}

	/**
	 * The roots are the functions that have self weight, so they agree with the list.
	 * @param {CallNode} scope
	 * @param {Profile} profile
	 */
	static inverted({tree: {stacks, entries}, members}, profile) {
		return new CallTree(stacks, entries, members,
			{func: EVERYTHING, direction: OUTWARD, firstFrame: path => stacks.chargedFrame(path, profile)});
	}

	/**
	 * The callers or the callees of a function. A path counts once, at the function's outermost call, so each side adds up to the
	 * function's total. Calls straight to itself are passed over.
	 * @param {CallNode} scope
	 * @param {number} func
	 * @param {number} direction
	 */
	static around({tree: {stacks, entries}, members}, func, direction) {
		const {funcs, starts} = stacks;
		return new CallTree(stacks, entries, members, {func, direction, firstFrame: path => {
			const end = starts[path + 1];
			let at = starts[path];
			while (at < end && funcs[at] !== func) at++;
			if (at === end) return null;
			if (direction === OUTWARD) return at - 1;
			while (at < end && funcs[at] === func) at++;
			return at;
		}});
	}

	/**
	 * The function that follows a node of that depth in the entry.
	 * @param {number} entry
	 * @param {number} depth
	 */
	funcAfter(entry, depth) {
		if (depth >= this.frameCounts[entry]) return PATH_ENDS;
		const func = this.stacks.funcs[this.firstFrames[entry] + this.direction * depth];
		return func === GROUP ? this.entries.group[entry] : func;
	}

	/**
	 * Gives the node's children, the heaviest first, and notes the weight that ends at it.
	 * @param {CallNode} node
	 */
	split(node) {
		const {order, slots, sortKeys, sorted, entries: {weight, before}} = this, {from, to, depth} = node;
		/** @type {CallNode[]} The first is no child: it has the paths that end here. */
		const parts = [new CallNode(this, PATH_ENDS, node)];
		for (let i = from; i < to; i++) {
			const entry = order[i], func = this.funcAfter(entry, depth);
			if (func !== PATH_ENDS && slots[func] < 0) slots[func] = parts.push(new CallNode(this, func, node)) - 1;
			const part = parts[sortKeys[i] = func === PATH_ENDS ? 0 : slots[func]];
			part.to++;
			part.weight += weight[entry];
			part.before += before[entry];
		}
		const isSorted = parts.some(part => part.to === to - from);
		let next = from;
		for (const part of parts) {
			const count = part.to;
			part.from = next;
			part.to = isSorted ? next + count : next;
			next += count;
			if (part.func !== PATH_ENDS) slots[part.func] = -1;
		}
		if (!isSorted) {
			for (let i = from; i < to; i++) sorted[parts[sortKeys[i]].to++] = order[i];
			order.set(sorted.subarray(from, to), from);
		}
		return {self: parts[0], children: parts.slice(1).sort((a, b) => b.size - a.size || a.func - b.func)};
	}
}

class CallNode {
	/** @param {CallTree} tree @param {number} func @param {CallNode | null} parent */
	constructor(tree, func, parent) {
		this.tree = tree;
		this.func = func;
		this.parent = parent;
		/** @type {number} */
		this.depth = parent ? parent.depth + 1 : 0;
		this.from = 0;
		this.to = 0;
		this.weight = 0;
		this.before = 0;
		/** @type {{self: Weight, children: CallNode[]} | null} */
		this.parts = null;
	}

	/** Its width in a graph. In a comparison that is of both runs, so that code that has gone still has a box. */
	get size() {
		return this.weight + this.before;
	}

	get members() {
		return this.tree.order.subarray(this.from, this.to);
	}

	/** @returns {CallNode[]} */
	get children() {
		return (this.parts ??= this.tree.split(this)).children;
	}

	/** @returns {Weight} */
	get self() {
		return (this.parts ??= this.tree.split(this)).self;
	}

	/** The nodes from the root to this one. */
	get lineage() {
		/** @type {CallNode[]} */
		const nodes = [];
		for (let node = /** @type {CallNode | null} */ (this); node; node = node.parent) nodes.push(node);
		return nodes.reverse();
	}

	/** The functions that lead from the root to this node. */
	get route() {
		return this.lineage.slice(1).map(node => node.func);
	}

	/**
	 * Follows the functions as far as the tree has them.
	 * @param {number[]} route
	 */
	descend(route) {
		/** @type {CallNode} */
		let node = this;
		for (const func of route) {
			const child = node.children.find(each => each.func === func);
			if (!child) break;
			node = child;
		}
		return node;
	}

	/**
	 * The node below this one that has most of the function's weight, or null if none has it.
	 * @param {number} func
	 */
	findHeaviest(func) {
		const {tree} = this, {weight, before} = tree.entries, sizes = new Float64Array(tree.entries.count);
		for (const entry of this.members) {
			let depth = this.depth, next = PATH_ENDS;
			do next = tree.funcAfter(entry, depth++); while (next !== func && next !== PATH_ENDS);
			if (next === func) sizes[entry] = weight[entry] + before[entry];
		}
		/** @type {CallNode | null} */
		let node = this;
		while (node && node.func !== func) {
			/** @type {CallNode[]} */
			const children = node.children;
			let most = 0;
			node = null;
			for (const child of children) {
				const size = child.members.reduce((sum, entry) => sum + sizes[entry], 0);
				if (size > most) [node, most] = [child, size];
			}
		}
		return node;
	}
}
