// SPDX-License-Identifier: GPL-2.0-or-later
// The call tree and the lists. Names are only ever set as text.
"use strict";

const ROWS_AT_ONCE = 200;

/** @typedef {"self" | "total" | "name"} Order */

/** @param {HTMLElement} target @param {() => void} act */
function whenChosen(target, act) {
	target.tabIndex = 0;
	target.onclick = act;
	target.onkeydown = event => { if (event.key === "Enter") act(); };
}

/** @param {HTMLTableElement} table @param {string[]} headings */
function startTable(table, headings) {
	table.replaceChildren();
	const row = table.createTHead().insertRow();
	table.createTBody();
	return headings.map(heading => row.appendChild(Object.assign(document.createElement("th"), {textContent: heading})));
}

/** @param {HTMLTableElement} table @param {string[]} numbers @param {number} func @param {() => void} act */
function addRow(table, numbers, func, act) {
	const row = table.tBodies[0].appendChild(document.createElement("tr"));
	const [name, kind, file] = describe(func);
	for (const number of numbers) row.insertCell().textContent = number;
	Object.assign(row.insertCell(), {textContent: name, className: `kind-${kind}`, title: file});
	whenChosen(row, act);
	return row;
}

/** @param {HTMLTableElement} table @param {number} left @param {() => void} act */
function addMoreRow(table, left, act) {
	if (left <= 0) return;
	const row = table.tBodies[0].insertRow();
	Object.assign(row.insertCell(), {colSpan: 4, textContent: `Show more of ${grouped(left)} others`});
	whenChosen(row, act);
}

/** @type {WeakMap<CallNode, number>} */
const childrenShown = new WeakMap();

/**
 * Opening a node also opens the chain of only children under it.
 * @param {CallNode} node
 */
function toggle(node) {
	node.isOpen = !node.isOpen;
	for (let at = node; node.isOpen && at.children.length === 1; at = at.children[0]) at.children[0].isOpen = true;
}

/** @param {HTMLTableElement} table @param {CallNode} root @param {(func: number) => void} choose */
function fillTree(table, root, choose) {
	startTable(table, ["Total", "%", "Self", "Function"]);
	/** @param {CallNode} node */
	const add = node => {
		const row = addRow(table, [grouped(node.total), percent(node.total, root.total), grouped(node.self)], node.func, () => {
			const position = row.sectionRowIndex;
			toggle(node);
			fillTree(table, root, choose);
			table.tBodies[0].rows[position].focus();
			choose(node.func);
		});
		row.cells[3].style.paddingLeft = `${6 + 10 * node.depth}px`;
		if (node.total > node.self) row.setAttribute("aria-expanded", String(node.isOpen));
		if (!node.isOpen) return;
		const shown = childrenShown.get(node) ?? ROWS_AT_ONCE;
		node.children.slice(0, shown).forEach(add);
		addMoreRow(table, node.children.length - shown, () => {
			childrenShown.set(node, shown + ROWS_AT_ONCE);
			fillTree(table, root, choose);
		});
	};
	add(root);
}

/** A table of functions that keeps its order, and shows its rows some at a time. */
class FunctionList {
	/** @param {string} id @param {Order[]} columns @param {(func: number) => void} choose */
	constructor(id, columns, choose) {
		this.table = /** @type {HTMLTableElement} */ (element(id));
		this.columns = columns;
		this.choose = choose;
		this.order = columns[0];
		this.isReversed = false;
	}

	/** @param {Weight[]} weights @param {number} whole @param {number} chosen */
	fill(weights, whole, chosen, shown = ROWS_AT_ONCE) {
		const {order, table} = this, names = {self: "Self", total: "Total", name: "Function"};
		startTable(table, this.columns.map(column => names[column])).forEach((heading, i) => {
			if (this.columns[i] === order) heading.setAttribute("aria-sort", this.isReversed === (order === "name") ? "descending" : "ascending");
			whenChosen(heading, () => {
				this.isReversed = this.columns[i] === order && !this.isReversed;
				this.order = this.columns[i];
				this.fill(weights, whole, chosen);
			});
		});
		weights.sort(order === "name" ? (a, b) => describe(a.func)[0] < describe(b.func)[0] ? -1 : 1
			: (a, b) => b[order] - a[order] || b.total - a.total);
		if (this.isReversed) weights.reverse();
		for (const weight of weights.slice(0, shown)) {
			const numbers = this.columns.flatMap(column => column === "name" ? [] : `${grouped(weight[column])} (${percent(weight[column], whole)})`);
			addRow(table, numbers, weight.func, () => this.choose(weight.func)).classList.toggle("chosen", weight.func === chosen);
		}
		addMoreRow(table, weights.length - shown, () => this.fill(weights, whole, chosen, shown + ROWS_AT_ONCE));
	}
}
