// SPDX-License-Identifier: GPL-2.0-or-later
// The list of functions.

/** @typedef {"self" | "total" | "name"} Column */

/**
 * What the function waited for most, with its share if there was more.
 * @param {FunctionWeight} row
 */
function mainReason({reasons, self}) {
	const [reason, size] = [...reasons ?? []].reduce((a, b) => b[1] > a[1] ? b : a, ["", 0]);
	const share = Math.floor(100 * size / sizeOf(self) + 1e-6);
	return !reason || share === 100 ? reason : `${reason} ${share}%`;
}

class FunctionView {
	/** @param {Page} page */
	constructor(page) {
		const choose = (/** @type {number} */ index, replaces = false) => page.chooseFunction(this.rows[index].func, {replaces});
		const merge = (/** @type {number} */ index) => page.chooseFunction(this.rows[index].func, {view: "merged"});
		this.page = page;
		/** @type {FunctionWeight[]} */
		this.rows = [];
		this.list = new VirtualList(element("functions"), {
			makeRows: (first, end) => this.rows.slice(first, end).map(row => this.makeRow(row)),
			clicked: index => choose(index),
			doubleClicked: merge,
			moved: index => choose(index, true),
			keys: index => ({"Enter": () => choose(index), " ": () => choose(index), "m": () => merge(index)}),
		});
		for (const column of ["self", "total", "name"])
			element(`sort-${column}`).onclick = () => page.choose({sort: this.order === column ? `-${column}` : column}, {replaces: true});
	}

	/** A column's name, after "-" if its usual order is reversed. */
	get order() {
		const {choices: {sort}, report: {catalogue}} = this.page;
		return /^-?(self|total|name)$/.test(sort) ? sort : catalogue.comparison?.sortsByTotal ? "total" : "self";
	}

	/** @param {FunctionWeight} row */
	makeRow(row) {
		const {scope: {format, traits}, report: {stacks}} = this.page, text = mainReason(row);
		const reason = text ? [Object.assign(make("span", "reason", text), {title: text})] : [];
		// A reason takes room from the name, and the total's share gives some back.
		return make("div", "row", format.cell(row.self), format.cell(row.total, traits.isOfWaits ? "bare" : ""), ...reason, nameCell(stacks.functions[row.func]));
	}

	sortRows() {
		const {scope: {functions, matches, compares}, report: {stacks}} = this.page, column = this.order.replace("-", "");
		const size = (/** @type {Weight} */ value) => compares ? Math.abs(changeOf(value)) : value.weight;
		const name = (/** @type {FunctionWeight} */ {func}) => stacks.functions[func].name;
		const rows = [...functions.values()].filter(row => !matches || rowMatches(matches, row));
		if (column === "name") rows.sort((a, b) => name(a) < name(b) ? -1 : Number(name(a) > name(b)));
		else if (column === "self") rows.sort((a, b) => size(b.self) - size(a.self) || size(b.total) - size(a.total));
		else rows.sort((a, b) => size(b.total) - size(a.total) || size(b.self) - size(a.self));
		this.rows = this.order === column ? rows : rows.reverse();
	}

	showHeadings() {
		const {format, traits, profile} = this.page.scope, {order} = this;
		/** @type {Record<Column, string>} */
		const headings = {self: format.heading("Self"), total: format.heading("Total"), name: "Function"};
		if (traits.isOfWaits) Object.assign(headings, {total: "Total", name: `${reasonHeading(profile)}, and in which function`});
		element("sort-total").classList.toggle("bare", traits.isOfWaits);
		for (const [column, heading] of Object.entries(headings)) {
			const isSorted = order.endsWith(column), descends = order.startsWith("-") === (column === "name");
			element(`sort-${column}`).textContent = heading + (!isSorted ? "" : descends ? " ▾" : " ▴");
			element(`sort-${column}`).setAttribute("aria-pressed", String(isSorted));
		}
		element("sort-self").title = chargingNote(this.page.scope) || "Without the functions that it called.";
	}

	scrollToTop() {
		this.list.scrollToTop();
	}

	render() {
		const {scope: {functions, matches, chosen}, pointings, report: {memory}} = this.page;
		this.showHeadings();
		const isFirst = !this.rows.length, isNew = memory.hasChanged("function rows", [functions, matches, this.order]);
		if (isNew) this.sortRows();
		const index = this.rows.findIndex(({func}) => func === chosen);
		this.list.fill(this.rows.length, index);
		// A list that has just been narrowed is read from its top, where the heaviest are.
		if (isNew) this.list.scrollToTop();
		if (memory.hasChanged("function pointing", [pointings]) && (isFirst || !isNew)) this.list.reveal(index);
	}
}
