// SPDX-License-Identifier: GPL-2.0-or-later
// Call trees. The top-down tree, the inverted one, and a function's callers and callees differ only in the frame at which each
// path is entered, and in the direction that it is read.
//
// A whole tree can have millions of nodes, so a node's children are found only when they are first wanted. A node is a list of runs.
// A run is some neighbouring entries that have the same locations down to some depth, so it splits by binary search, and its weight
// is a difference of two running sums. The work therefore goes by the boxes that are drawn, and not by the stacks.

const INWARD = 1, OUTWARD = -1;
const PATH_ENDS = -2;

class CallTree {
	/** @param {Stacks} stacks @param {Entries} entries @param {number} func of the root @param {number} direction */
	constructor(stacks, entries, func, direction) {
		this.stacks = stacks;
		this.entries = entries;
		this.direction = direction;
		this.root = new CallNode(this, func, null);
		/** @type {(CallNode | undefined)[]} The children of the node that is being split, by their functions. */
		this.childrenSoFar = new Array(stacks.functions.length);
	}

	/** @param {Stacks} stacks @param {Entries} entries */
	static topDown(stacks, entries) {
		const {root} = new CallTree(stacks, entries, EVERYTHING, INWARD);
		root.addRun(0, entries.count, 0);
		return root;
	}

	/**
	 * The root's children are the functions that have self weight, so they agree with the list.
	 * @param {CallNode} scope
	 * @param {Profile} profile
	 */
	static inverted(scope, profile) {
		const {stacks, entries} = scope.tree, {root} = new CallTree(stacks, entries, EVERYTHING, OUTWARD);
		scope.forEachEntry(entry => root.addRun(entry, entry + 1, stacks.chargedDepth(entries.path[entry], profile)));
		return root;
	}

	/**
	 * The callers or the callees of a function. A path counts once, at the function's outermost call, so each side adds up to the
	 * function's total.
	 * @param {CallNode} scope
	 * @param {number} func
	 * @param {number} direction
	 */
	static around({tree: {stacks, entries}, runs}, func, direction) {
		const tree = new CallTree(stacks, entries, func, direction), {outermost} = stacks.depthsOf(func);
		for (let run = 0; run < runs.length; run += 3) {
			for (let entry = runs[run], end = 0; entry < runs[run + 1]; entry = end) {
				const depth = outermost[entries.path[entry]];
				end = depth ? tree.endOfRun(entry, runs[run + 1], 0, depth) : entry + 1;
				if (depth) tree.root.addRun(entry, end, depth + direction);
			}
		}
		return tree.root;
	}

	/**
	 * What the entry has at that depth: its group, or else a frame's cell in that array.
	 * @param {Int32Array} cells `funcs` or `locations`
	 * @param {number} entry
	 * @param {number} depth
	 */
	cellAt(cells, entry, depth) {
		const {starts} = this.stacks, path = this.entries.path[entry];
		if (depth > 0) return starts[path] + depth < starts[path + 1] ? cells[starts[path] + depth] : PATH_ENDS;
		return depth ? PATH_ENDS : this.entries.group[entry];
	}

	/**
	 * The first entry before `end` whose locations differ from those of `first` between the two depths. Most runs are short, so the
	 * search gallops before it halves.
	 * @param {number} first
	 * @param {number} end
	 * @param {number} shallowest
	 * @param {number} deepest
	 */
	endOfRun(first, end, shallowest, deepest) {
		const {locations} = this.stacks;
		let alike = first, differing = end;
		for (let stride = 1; differing - alike > 1; stride *= 2) {
			const probe = differing === end ? Math.min(alike + stride, end - 1) : (alike + differing) >>> 1;
			let depth = deepest;
			while (depth >= shallowest && this.cellAt(locations, probe, depth) === this.cellAt(locations, first, depth)) depth--;
			if (depth < shallowest) alike = probe;
			else differing = probe;
		}
		return differing;
	}

	/**
	 * Gives the node's children, the heaviest first, and the weight that ends at it. At the root of a function's callees, its calls
	 * straight to itself are passed over.
	 * @param {CallNode} node
	 */
	split(node) {
		const {childrenSoFar, direction, stacks: {funcs}} = this, self = new CallNode(this, PATH_ENDS, node);
		const runs = node.parent ? node.runs : [...node.runs];
		/** @type {CallNode[]} */
		const children = [];
		for (let run = 0; run < runs.length; run += 3) {
			const depth = runs[run + 2];
			for (let entry = runs[run], end = 0; entry < runs[run + 1]; entry = end) {
				const func = this.cellAt(funcs, entry, depth);
				end = direction === OUTWARD ? runs[run + 1] : this.endOfRun(entry, runs[run + 1], depth, depth);
				if (func === PATH_ENDS) self.addRun(entry, end, depth);
				else if (func === node.func && !node.parent) runs.push(entry, end, depth + 1);
				else (childrenSoFar[func] ??= children[children.push(new CallNode(this, func, node)) - 1]).addRun(entry, end, depth + direction);
			}
		}
		for (const {func} of children) childrenSoFar[func] = undefined;
		return {self, children: children.sort((a, b) => b.size - a.size || a.func - b.func)};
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
		/** @type {number[]} Three for each run: its first entry, the one after its last, and the depth of its next frame. */
		this.runs = [];
		this.weight = 0;
		this.before = 0;
		/** @type {{self: Weight, children: CallNode[]} | null} */
		this.parts = null;
	}

	/** @param {number} first @param {number} end @param {number} depth */
	addRun(first, end, depth) {
		const {weightSums, beforeSums} = this.tree.entries;
		this.runs.push(first, end, depth);
		this.weight += weightSums[end] - weightSums[first];
		if (beforeSums) this.before += beforeSums[end] - beforeSums[first];
	}

	/** @param {(entry: number, nextDepth: number) => void} visit */
	forEachEntry(visit) {
		const {runs} = this;
		for (let run = 0; run < runs.length; run += 3) for (let entry = runs[run]; entry < runs[run + 1]; entry++) visit(entry, runs[run + 2]);
	}

	/**
	 * The node's part of some values of the entries.
	 * @param {Float64Array} sums as runningSums() gives them
	 */
	sumOf(sums) {
		let sum = 0;
		for (let run = 0; run < this.runs.length; run += 3) sum += sums[this.runs[run + 1]] - sums[this.runs[run]];
		return sum;
	}

	get size() {
		return sizeOf(this);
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
		const {stacks, direction, entries: {path, group, weight, before, count}} = this.tree;
		const {outermost, innermost} = stacks.depthsOf(func), sizes = new Float64Array(count);
		this.forEachEntry((entry, next) => {
			const depth = (direction === INWARD ? innermost : outermost)[path[entry]];
			if ((depth || group[entry] === func) && (depth - next) * direction >= 0) sizes[entry] = weight[entry] + before[entry];
		});
		const sums = runningSums(sizes);
		/** @type {CallNode | null} */
		let node = this;
		while (node && node.func !== func) {
			/** @type {CallNode[]} */
			const children = node.children;
			let most = 0;
			node = null;
			for (const child of children) {
				const size = child.sumOf(sums);
				if (size > most) [node, most] = [child, size];
			}
		}
		return node;
	}
}
