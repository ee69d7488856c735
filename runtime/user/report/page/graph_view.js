// SPDX-License-Identifier: GPL-2.0-or-later
// The flame graph, with its heading and its legend. A stack can have ten thousand frames, so the canvas is only as high as the
// pane, and the boxes are laid out only a little further than it has been scrolled.

const FRAME_HEIGHT = 18;
const NARROWEST_FRAME = 1;
/** The frame that is pointed at is drawn at least this wide, however little it weighs. */
const POINTED_WIDTH = 3;
/** Scrolling lays the boxes out again only after so many rows. */
const LAYOUT_STEP = 8;

/**
 * @typedef {object} Box
 * @property {CallNode} node
 * @property {number} x
 * @property {number} row
 * @property {number} width
 * @property {[x: number, width: number]} [rest] where its children lie that are too narrow for boxes of their own
 */

/**
 * Lays out a node and those below it, down to that depth. A box's row is its depth.
 * @param {CallNode} top
 * @param {number} width
 * @param {number} deepest
 * @param {CallNode[]} kept the lineage of a node that must have a box
 */
function layOutFrames(top, width, deepest, kept) {
	const scale = width / top.size;
	/** @type {Box[]} */
	const boxes = top.size ? [{node: top, x: 0, row: top.depth, width}] : [];
	for (let next = 0; next < boxes.length && boxes[next].row < deepest; next++) {
		const box = boxes[next], {node, row} = box, keptChild = kept[row] === node && kept[row + 1];
		let {x} = box;
		for (const child of node.children) {
			const childWidth = child.size * scale;
			if (childWidth < NARROWEST_FRAME) box.rest ??= [x, box.x + box.width * (1 - sizeOf(node.self) / node.size) - x];
			if (child === keptChild && childWidth < POINTED_WIDTH)
				boxes.push({node: child, x: Math.min(x, width - POINTED_WIDTH), row: row + 1, width: POINTED_WIDTH});
			else if (childWidth >= NARROWEST_FRAME) boxes.push({node: child, x, row: row + 1, width: childWidth});
			else if (!keptChild) break;
			x += childWidth;
		}
	}
	return boxes;
}

class GraphView {
	/** @param {Page} page */
	constructor(page) {
		this.page = page;
		this.viewport = element("graph");
		this.canvas = /** @type {HTMLCanvasElement} */ (element("flames"));
		/** @type {Box[]} */
		this.boxes = [];
		/** @type {Pick<Box, "rest" | "row">[]} Left blank, these would look like self weight. */
		this.rests = [];
		/** @type {CallNode | null} Where the arrow keys are. */
		this.cursor = null;
		/** The rows above this one have callers in the merged view. */
		this.rootRow = 0;

		this.viewport.onscroll = () => this.draw();
		this.viewport.onkeydown = event => dispatchKey(event, this.keys());
		this.viewport.onfocus = () => this.draw();
		this.viewport.onblur = () => {
			hideTip();
			this.draw();
		};
		this.canvas.onmouseleave = hideTip;
		this.canvas.onmousemove = event => showTip(event.clientX, event.clientY, this.describe(this.nodeAt(event)));
		this.canvas.onclick = event => this.enter(this.nodeAt(event));
		for (const view of ["", "inverted", "merged"]) element(`view-${view || "top-down"}`).onclick = () => page.choose({view, up: []});
		new ResizeObserver(() => this.draw()).observe(this.viewport);
	}

	/** @param {MouseEvent} event */
	nodeAt({offsetX, offsetY}) {
		const row = Math.floor((offsetY + this.viewport.scrollTop) / FRAME_HEIGHT);
		return this.boxes.filter(box => box.row === row && offsetX >= box.x && offsetX < box.x + Math.max(box.width, 2)).pop()?.node;
	}

	/** @param {CallNode | undefined} node */
	describe(node) {
		if (!node) return [];
		const {scope, report: {stacks}} = this.page, func = stacks.functions[node.func], isAbove = node.depth < scope.top.depth;
		return [func.name, isAbove && !scope.compares ? valueText(node.weight, scope.profile.unit) : scope.format.sentence(node), fileOf(func)];
	}

	/** @param {CallNode | undefined} node */
	enter(node) {
		hideTip();
		if (node) this.page.zoomInto(node);
	}

	keys() {
		const {page} = this, {top, view} = page.scope, here = this.boxes.find(box => box.node === this.cursor) ?? this.boxes.find(box => box.node === top);
		if (!here) return /** @type {Record<string, () => void>} */ ({});
		const inRow = (/** @type {number} */ step) => this.boxes.filter(box => box.row === here.row + step).sort((a, b) => a.x - b.x);
		const beside = (/** @type {number} */ step) => () => this.moveTo(inRow(0)[inRow(0).indexOf(here) + step] ?? here);
		const isKin = (/** @type {Box} */ {node}) => node.parent?.func === here.node.func || node.func === here.node.parent?.func;
		const overlaps = (/** @type {Box} */ box) => box.x < here.x + here.width - 0.01 && box.x + box.width > here.x + 0.01;
		const across = (/** @type {number} */ step) => () => this.moveTo(inRow(step).find(box => isKin(box) && overlaps(box)) ?? here);
		return {
			"ArrowLeft": beside(-1), "ArrowRight": beside(1), "ArrowUp": across(-1), "ArrowDown": across(1),
			"Enter": () => this.enter(here.node), " ": () => page.chooseNode(here.node),
			"Backspace": () => view !== "merged" && top.parent ? page.zoomInto(top.parent) : page.choose({zoom: page.choices.zoom.slice(0, -1)}),
		};
	}

	/** @param {Box} box */
	moveTo({node, x, row}) {
		const {viewport} = this;
		this.cursor = node;
		viewport.scrollTop = clamp(viewport.scrollTop, (row + 2) * FRAME_HEIGHT - viewport.clientHeight, row * FRAME_HEIGHT);
		this.draw();
		const {left, top} = viewport.getBoundingClientRect();
		showTip(left + x, top + (row + 0.5) * FRAME_HEIGHT - viewport.scrollTop, this.describe(node));
	}

	/** @param {number} lastRow that must be laid out */
	layOut(lastRow) {
		const {scope, pointed} = this.page, {top} = scope, width = this.viewport.clientWidth;
		const callers = scope.view === "merged" ? layOutFrames(scope.around(OUTWARD), width, Infinity, []) : [];
		const above = top.lineage.slice(0, -1).map(node => ({node, x: 0, row: node.depth, width}));
		this.rootRow = callers.reduce((rows, {row, rest}) => Math.max(rows, row + (rest ? 1 : 0)), 0);
		const below = layOutFrames(top, width, lastRow - this.rootRow, pointed?.lineage ?? []);
		for (const box of callers) box.row = this.rootRow - box.row;
		for (const box of below) box.row += this.rootRow;
		this.boxes = [...callers.slice(1), ...above, ...below];
		this.rests = [...callers.map(({rest, row}) => ({rest, row: row - 1})), ...below.map(({rest, row}) => ({rest, row: row + 1}))];
		element("graph-sheet").style.height = `${((below[below.length - 1]?.row ?? 0) + 2) * FRAME_HEIGHT}px`;
	}

	/** @param {CanvasRenderingContext2D} pen @param {Box} box @param {number} y */
	drawBox(pen, box, y) {
		const {node} = box, x = Math.round(box.x), width = Math.round(box.x + box.width) - x;
		const {scope, palette, report: {stacks}} = this.page, {name, kind} = stacks.functions[node.func];
		const isChosen = node.func === scope.centre && node.func !== EVERYTHING, isMatch = scope.matches?.functions[node.func];
		const hasMatches = scope.matchedSums && scope.matchedSums[scope.entries.count];
		const drawn = width > 3 ? width - 1 : width;
		pen.globalAlpha = node.depth < scope.top.depth || (hasMatches && !isMatch && !isChosen) ? 0.45 : 1;
		pen.fillStyle = scope.compares ? palette.ofChange(node) : isChosen ? palette.ink : isMatch ? palette.match : palette.ofFunction(kind, name);
		pen.fillRect(x, y, drawn, FRAME_HEIGHT - 1);
		pen.globalAlpha = pen.globalAlpha < 1 ? 0.75 : 1;
		pen.fillStyle = isChosen && !scope.compares ? palette.paper : palette.ink;
		pen.strokeStyle = palette.ink;
		drawFitted(pen, name, x + 4, y + FRAME_HEIGHT / 2, drawn - 7);
		if (isChosen) pen.strokeRect(x + 0.5, y + 0.5, Math.max(drawn - 1, 0.5), FRAME_HEIGHT - 2);
	}

	draw() {
		const {viewport, page: {scope, palette, pointed, report: {memory}}} = this, {clientWidth, clientHeight} = viewport;
		const lastRow = LAYOUT_STEP * Math.ceil((viewport.scrollTop + 1.5 * clientHeight) / FRAME_HEIGHT / LAYOUT_STEP);
		if (memory.hasChanged("graph layout", [scope.top, pointed, clientWidth, lastRow])) this.layOut(lastRow);
		const {scrollTop} = viewport, pen = prepareCanvas(this.canvas, clientWidth, clientHeight);
		pen.fillStyle = palette.line;
		for (const {rest, row} of this.rests)
			if (rest && rest[1] >= 1) pen.fillRect(Math.round(rest[0]), row * FRAME_HEIGHT - scrollTop + 5, Math.round(rest[1]), FRAME_HEIGHT - 11);
		for (const box of this.boxes) {
			const y = box.row * FRAME_HEIGHT - scrollTop;
			if (y > -FRAME_HEIGHT && y < clientHeight) this.drawBox(pen, box, y);
		}
		const cursor = viewport.matches(":focus-visible") && this.boxes.find(({node}) => node === (this.cursor ?? scope.top));
		Object.assign(pen, {globalAlpha: 1, lineWidth: 2, strokeStyle: palette.accent});
		if (cursor) pen.strokeRect(cursor.x + 1, cursor.row * FRAME_HEIGHT - scrollTop + 1, Math.max(cursor.width - 3, 1), FRAME_HEIGHT - 3);
	}

	/**
	 * Scrolls so that the node has that part of the pane above it.
	 * @param {CallNode} node
	 * @param {number} part
	 */
	scrollTo(node, part) {
		const {viewport, page: {scope}} = this;
		this.layOut(node.depth + (scope.view === "merged" ? Infinity : viewport.clientHeight / FRAME_HEIGHT + 1));
		viewport.scrollTop = (this.rootRow + node.depth - Math.floor(part * viewport.clientHeight / FRAME_HEIGHT)) * FRAME_HEIGHT;
		this.page.report.memory.hasChanged("graph layout", [null]);
	}

	scrollToTop() {
		this.viewport.scrollTop = 0;
		this.draw();
	}

	showHeading() {
		const {page} = this, {scope, report: {stacks, threads}} = page, {zoomed, top, whole, profile, range, format} = scope;
		const figure = scope.compares ? format.sentence(top) : valueText(top.weight, profile.unit);
		const time = profile.role === "samples" && top.weight ? `, about ${durationText(top.weight * threads.sampleLength)} of CPU time` : "";
		const base = top === zoomed ? whole : zoomed;
		const share = top.size === base.size || scope.compares ? "" : `: ${percentText(top.weight, base.weight)} of ${valueText(base.weight, profile.unit)}`;
		const waits = !scope.traits.hasBothWaits ? "" : {held: " held up", idle: " idle", all: ""}[scope.waits];
		Object.assign(element("total"), {textContent: figure + waits, title: format.exactly(top)});
		element("about-total").textContent = (share || time) + (range && profile.hasTimes ? `, from ${rangeText(range)}` : "");
		const crumbs = [...new Set([scope.topDownZoom, zoomed])].filter(node => node.depth).map(node => {
			const crumb = makeButton("crumb", () => {
				page.choose(node === scope.topDownZoom ? {zoom: []} : {up: []});
				this.viewport.focus();
			}, make("span", "", stacks.functions[node.func].name), "✕");
			crumb.title = "Only the stacks through this frame count. Press to zoom out.";
			return crumb;
		});
		element("crumbs").replaceChildren(...crumbs);
		for (const each of ["top-down", "inverted", "merged"]) element(`view-${each}`).setAttribute("aria-pressed", String(each === scope.view));
	}

	showNotices() {
		const {page} = this, {scope} = page, {zoomed, chosen, view, functions} = scope;
		const isHidden = view === "inverted" && chosen !== null && functions.has(chosen) && !page.pointed && !zoomed.route.includes(chosen) &&
			!zoomed.findHeaviest(chosen);
		const notices = isHidden ? [...scope.notices, "The chosen function lies beyond those that get self weight, so only the other views have it."] : scope.notices;
		element("notices").replaceChildren(...notices.map(text => make("p", "warning", text)));
		element("empty").textContent = scope.top.size ? "" : scope.emptyText;
	}

	showLegend() {
		const {scope, palette, report: {stacks, memory}} = this.page;
		const kinds = memory.get("kinds", [scope.functions], () => new Set(Array.from(scope.functions.keys(), func => stacks.functions[func].kind)));
		/** @type {[number, number, string][]} */
		const changes = [[1, 0, "Gone"], [2, 1, "Half"], [1, 1, "The same"], [1, 2, "Twice"], [0, 1, "New"]];
		/** @type {[string, string][]} */
		const entries = scope.compares ? changes.map(([before, weight, meaning]) => [palette.ofChange({before, weight}), meaning])
			: /** @type {Kind[]} */ (Object.keys(KIND_COLOURS)).filter(kind => kind === "process" || kinds.has(kind))
				.map(kind => [palette.ofFunction(kind, ""), KIND_COLOURS[kind][2]]);
		entries.push([palette.line, "Too narrow"]);
		if (!scope.compares && scope.centre !== EVERYTHING) entries.push([palette.ink, "Chosen"]);
		if (!scope.compares && scope.matches) entries.push([palette.match, "Match"]);
		fillLegend(element("graph-legend"), entries);
		element("graph-hint").textContent = (scope.compares ? "A width is both runs' weight. " : "") +
			{"top-down": "Callers are above.", "inverted": "Self weight is on top, and callers are below.", "merged": "Callers are above, and callees below."}[scope.view];
	}

	render() {
		const {scope, choices, pointed, pointings, report: {memory}} = this.page, {viewport} = this;
		this.showHeading();
		this.showNotices();
		this.showLegend();
		if (memory.hasChanged("graph tree", [scope.top])) this.cursor = null;
		const hasZoomed = memory.hasChanged("graph zoom", [scope.profile, scope.view, `${choices.zoom}`, `${choices.up}`,
			scope.view === "merged" && scope.centre]);
		if (hasZoomed) this.scrollTo(scope.top, scope.view === "merged" ? 0.5 : 0.15);
		if (memory.hasChanged("graph pointing", [pointings]) && pointed) {
			const y = (this.rootRow + pointed.depth) * FRAME_HEIGHT - viewport.scrollTop;
			if (y < 0 || y > viewport.clientHeight - FRAME_HEIGHT) this.scrollTo(pointed, 0.6);
			this.cursor = pointed;
		}
		this.draw();
	}
}
