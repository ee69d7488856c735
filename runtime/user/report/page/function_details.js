// SPDX-License-Identifier: GPL-2.0-or-later
// What the pane of details says about a function: its file, its weight, its lines, its callers and its callees.

const MOST_NEIGHBOURS = 200;

/** @param {Scope} scope */
function chargingNote({profile, traits}) {
	const rule = "goes to the innermost Python function, or else to the function that called the C library or the kernel.";
	return profile.chargesCallers ? `Self ${rule}` : traits.isOfWaits ? `The self weight of a wait ${rule}` : "";
}

/** @param {Profile} profile */
function reasonHeading({role}) {
	return role === "steps" ? "State" : "Waited for";
}

/** @param {string} name @param {...(Node | string)} value */
function factRow(name, ...value) {
	return make("div", "fact", make("small", "", name), make("span", "", ...value));
}

/** @param {string} id @param {string} title @param {HTMLElement[]} rows */
function detailsSection(id, title, rows) {
	return Object.assign(make("section", "", make("h3", "", title), ...rows), {id});
}

/**
 * The rows add up to the function's total.
 * @param {Page} page
 * @param {CallNode} root
 */
function neighbourRows(page, root) {
	const {scope, report: {stacks}} = page, format = new WeightFormat(scope.profile.unit, root.weight, scope.compares);
	const remark = (/** @type {Weight} */ value, /** @type {string} */ text) => make("div", "row", format.cell(value), make("small", "name", text));
	const rest = root.children.slice(MOST_NEIGHBOURS);
	const rows = root.children.slice(0, MOST_NEIGHBOURS).map(node => {
		const func = stacks.functions[node.func], cells = [format.cell(node), nameCell(func)];
		return func.kind === "process" ? make("div", "row", ...cells) : makeButton("row", () => page.chooseFunction(node.func), ...cells);
	});
	if (rest.length) {
		const sum = rest.reduce((all, node) => ({weight: all.weight + node.weight, before: all.before + node.before}), {weight: 0, before: 0});
		rows.push(remark(sum, countText(rest.length, "others")));
	}
	return sizeOf(root.self) ? [...rows, remark(root.self, "no callee")] : rows;
}

/** @param {Page} page @param {LineWeight[]} lines @param {number} whole */
function lineRows({scope, report: {stacks, tables: {locations}}}, lines, whole) {
	const format = new WeightFormat(scope.profile.unit, whole, false);
	if (!lines.some(({location}) => stacks.lineText(location))) {
		const {kind} = stacks.functions[scope.centre];
		return [make("p", "", kind === "kernel" ? "A profile has no lines of the kernel."
			: "No lines are known. They need the program's debug information.")];
	}
	lines.sort((a, b) => locations.source[a.location] - locations.source[b.location] || locations.line[a.location] - locations.line[b.location]);
	return lines.map(({location, self, total}) => {
		const text = stacks.lineText(location), file = stacks.texts[locations.source[location]];
		const place = make("span", "name", text ? `line ${locations.line[location]}` : "line not known", " ",
			make("small", "", text && file !== stacks.functions[scope.centre].source ? baseName(file) : ""));
		const row = make("div", "row line", format.cell(total), format.cell(self, "bare"), place);
		place.title = text;
		row.style.setProperty("--share", percentText(total.weight, whole));
		return row;
	});
}

/** @param {Page} page @returns {HTMLElement[]} */
function functionDetails(page) {
	const {scope, report: {stacks}} = page, {format, profile} = scope;
	const func = stacks.functions[scope.centre], weights = scope.functions.get(scope.centre);
	const files = [...func.source ? [factRow("Source", func.source)] : [], ...func.image && func.image !== func.source ? [factRow("File", func.image)] : []];
	const opening = [make("h2", `kind-${func.kind}`, func.name), ...files];
	if (!weights) return [...opening, make("p", "", "It has no weight in what the page now shows.")];

	const {lines, recursive} = scope.paths.byLine(scope.centre), {self, total} = weights;
	const reasons = [...weights.reasons ?? []].sort((a, b) => b[1] - a[1]).slice(0, MOST_NEIGHBOURS);
	const reasonFormat = new WeightFormat(profile.unit, self.weight, false);
	// A waker's stack is stored from its innermost frame, so what comes before one of its functions is a callee.
	const [towardCallers, towardCallees] = func.kind === "waker" ? [INWARD, OUTWARD] : [OUTWARD, INWARD];
	const notes = [
		func.kind === "waker" && "These frames are not the waiter's. They are of the thread that woke it or held its lock.",
		recursive && `${func.name.startsWith("[") ? "It stands for several frames of one stack" : "It is recursive"} in ` +
			`${percentText(recursive, sizeOf(total))} of its weight. A stack counts once, at its outermost call, so the ` +
			`callers add up to the total, and so do the callees.${scope.compares ? "" : " The lines can add up to more."}`,
		chargingNote(scope),
	];
	return [
		...opening, factRow("Total", format.sentence(total)), factRow("Self", format.sentence(self)),
		...notes.flatMap(note => note ? [make("p", "", note)] : []),
		...reasons.length && !scope.compares ? [detailsSection("reasons", reasonHeading(profile), reasons.map(([reason, weight]) =>
			make("div", "row", reasonFormat.cell({weight, before: 0}), Object.assign(make("span", "name", reason), {title: reason}))))] : [],
		detailsSection("callers", "Callers", neighbourRows(page, scope.around(towardCallers))),
		...scope.compares || func.kind === "note" ? [] : [detailsSection("lines", "Lines: total, then self", lineRows(page, lines, total.weight))],
		detailsSection("callees", "Callees", neighbourRows(page, scope.around(towardCallees))),
	];
}
