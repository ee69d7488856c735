// SPDX-License-Identifier: GPL-2.0-or-later
// The call tree, from the frame that is zoomed into.

const INDENT = 12;
/** The most of a name's room that indenting may take. */
const INDENT_SHARE = 0.25;
const WEIGHT_COLUMNS_WIDTH = 182;

/** Whether a node is open. A range makes new nodes, so this is kept apart from them, in a tree of the same shape. */
class Fold {
	constructor() {
		this.isOpen = false;
		/** @type {Map<number, Fold>} */
		this.below = new Map();
	}

	/** @param {number} func */
	child(func) {
		const fold = this.below.get(func) ?? new Fold();
		this.below.set(func, fold);
		return fold;
	}
}

class TreeView {
	/** @param {Page} page */
	constructor(page) {
		this.page = page;
		/** @type {CallNode[]} */
		this.rows = [];
		/** The fold of the first row. */
		this.fold = new Fold();
		this.list = new VirtualList(element("tree"), {
			makeRows: (first, end) => this.makeRows(first, end),
			clicked: (index, {target}) => this.activate(this.rows[index], target instanceof Element && target.matches(".twisty")),
			doubleClicked: index => this.page.zoomInto(this.rows[index]),
			moved: index => this.choose(this.rows[index], true),
			keys: index => this.keys(index),
		});
	}

	/** @param {number} index */
	keys(index) {
		const node = this.rows[index], isOpen = this.rows[index + 1]?.parent === node;
		const moveTo = (/** @type {CallNode | null} */ other) => other && this.rows.includes(other) && this.choose(other, true);
		return {
			"Enter": () => this.activate(node, true), " ": () => this.activate(node, true), "z": () => this.page.zoomInto(node),
			"ArrowRight": () => isOpen ? moveTo(this.rows[index + 1]) : this.activate(node, true),
			"ArrowLeft": () => isOpen ? this.activate(node, true) : moveTo(node.parent),
		};
	}

	/** @param {CallNode} node @param {boolean} replaces */
	choose(node, replaces) {
		this.page.chooseNode(node, {replaces});
	}

	/**
	 * Chooses the row, and opens it.
	 * @param {CallNode} node
	 * @param {boolean} mayClose
	 */
	activate(node, mayClose) {
		const fold = this.foldOf(node);
		if (fold.isOpen) fold.isOpen = !mayClose;
		else this.openChain(node, 1);
		this.listRows();
		this.choose(node, false);
	}

	/**
	 * Gives the node's fold, and opens those above it.
	 * @param {CallNode} node
	 */
	foldOf(node) {
		let {fold} = this;
		for (const func of node.route.slice(this.page.scope.top.depth)) {
			fold.isOpen = true;
			fold = fold.child(func);
		}
		return fold;
	}

	/**
	 * Opens the node, and goes on for as long as one child has that share of it.
	 * @param {CallNode} node
	 * @param {number} share
	 */
	openChain(node, share) {
		for (let fold = this.foldOf(node); ; fold = fold.child(node.func)) {
			const [heaviest] = node.children;
			fold.isOpen = true;
			if (!heaviest || heaviest.size < (share - 1e-9) * node.size) return;
			node = heaviest;
		}
	}

	/** During a search, the tree has only the branches that have a match. */
	listRows() {
		const {top, matchedSums} = this.page.scope;
		/** @type {[CallNode, Fold | undefined][]} */
		const pending = top.size ? [[top, this.fold]] : [];
		this.rows = [];
		for (let next = pending.pop(); next; next = pending.pop()) {
			const [node, fold] = next;
			if (matchedSums && !node.sumOf(matchedSums)) continue;
			this.rows.push(node);
			if (!fold?.isOpen) continue;
			for (let i = node.children.length - 1; i >= 0; i--) pending.push([node.children[i], fold.below.get(node.children[i].func)]);
		}
	}

	/**
	 * Indents count from the shallowest row in sight, and shrink if they must, so a deep row still shows its name.
	 * @param {number} first
	 * @param {number} end
	 */
	makeRows(first, end) {
		const {scope, report: {stacks}} = this.page, nodes = this.rows.slice(first, end), depths = nodes.map(node => node.depth);
		const shallowest = Math.min(...depths), room = INDENT_SHARE * Math.max(this.list.viewport.clientWidth - WEIGHT_COLUMNS_WIDTH, 0);
		const indent = Math.min(INDENT, room / (Math.max(...depths) - shallowest || 1));
		return nodes.map((node, i) => {
			const twisty = make("span", "twisty"), isMatch = scope.matches?.functions[node.func];
			const row = make("div", isMatch ? "row match" : "row", scope.format.cell(node), scope.format.cell(node.self, "bare"), twisty,
				nameCell(stacks.functions[node.func]));
			twisty.style.marginLeft = `${(node.depth - shallowest) * indent}px`;
			row.setAttribute("aria-level", String(node.depth - scope.top.depth + 1));
			if (node.children.length) row.setAttribute("aria-expanded", String(this.rows[first + i + 1]?.parent === node));
			return row;
		});
	}

	/** The node of the heaviest function that matches the search, or null. */
	firstMatch() {
		const {scope} = this.page, {matches} = scope;
		const heaviest = matches ? scope.heaviestFunction(({func, total}) => matches.functions[func] * sizeOf(total)) : EVERYTHING;
		return heaviest === EVERYTHING ? null : scope.top.findHeaviest(heaviest);
	}

	/** Starts again with all closed, but for the way to where most of the weight is. */
	reopen() {
		const {top, namesThreads} = this.page.scope;
		this.fold = new Fold();
		this.openChain(top, top.func === EVERYTHING && !namesThreads ? 0.9 : 0.5);
	}

	scrollToTop() {
		this.reopen();
		this.listRows();
		this.list.fill(this.rows.length, -1);
		this.list.scrollToTop();
	}

	showHeadings() {
		const {scope} = this.page, {format, view} = scope;
		element("tree-total").textContent = format.heading("Total");
		element("tree-self").textContent = view === "inverted" || scope.profile.chargesCallers || scope.traits.isOfWaits ? "Ends" : "Self";
		element("tree-self").title = "The weight of the stacks that end at this row.";
		element("tree-name").textContent = {"top-down": "Call tree", "inverted": "Inverted call tree", "merged": "Tree of callees"}[view];
	}

	render() {
		const {scope, choices, pointed, pointings, report: {memory}} = this.page, {top, view} = scope;
		this.showHeadings();
		const isNew = memory.hasChanged("tree subject", [scope.profile, scope.waits, scope.grouping, choices.pid, choices.tid, view,
			`${top.lineage.map(node => node.func)}`]);
		if (isNew) this.reopen();
		const match = memory.hasChanged("tree search", [choices.search.trim()]) || isNew ? this.firstMatch() : null;
		const shown = (memory.hasChanged("tree pointing", [pointings]) && pointed) || match;
		if (shown && shown.depth >= top.depth) this.foldOf(shown);
		if (memory.hasChanged("tree rows", [top, scope.matches]) || shown || isNew) this.listRows();
		this.list.fill(this.rows.length, pointed ? this.rows.indexOf(pointed) : -1);
		if (isNew) this.list.scrollToTop();
		if (shown) this.list.reveal(this.rows.indexOf(shown));
	}
}
