// SPDX-License-Identifier: GPL-2.0-or-later
// What the reader has chosen, and the events that change it.
"use strict";

const flameCanvas = /** @type {HTMLCanvasElement} */ (element("flame"));
const timelineCanvas = /** @type {HTMLCanvasElement} */ (element("timeline"));
const profileMenu = /** @type {HTMLSelectElement} */ (element("profile"));
const groupingMenu = /** @type {HTMLSelectElement} */ (element("grouping"));
const waitsMenu = /** @type {HTMLSelectElement} */ (element("waits"));
const searchBox = /** @type {HTMLInputElement} */ (element("search"));
const functionList = new FunctionList("functions", ["self", "total", "name"], choose);
const callerList = new FunctionList("callers", ["total", "name"], choose);

const view = {
	root: treeOf([]),
	zoomed: treeOf([]),
	chosen: EVERYTHING,
	/** @type {Weight[]} */ weights: [],
	/** @type {Set<number> | null} */ matches: null,
	/** @type {TimeRange | null} */ range: null,
	/** @type {number | null} */ dragStart: null,
	/** @type {Box<CallNode>[]} */ flames: [],
	/** @type {Box<Span>[]} */ spans: [],
};

function profile() {
	return data.profiles[profileMenu.selectedIndex];
}

function draw() {
	view.flames = drawFlames(flameCanvas, view.zoomed, view.matches);
}

function showRange() {
	if (!data.spans.length) return;
	view.spans = drawTimeline(timelineCanvas, view.range);
	element("range").textContent = view.range ? view.range.map(timeText).join(" to ") : "Drag to choose a range of time, and click to undo that.";
}

/** @param {number} func */
function choose(func) {
	const callers = callersOf(view.root.samples, func);
	view.chosen = func;
	element("chosen").textContent = func === EVERYTHING ? "Choose a function." : `of ${describe(func)[0]}`;
	callerList.fill(callers, view.weights.find(weight => weight.func === func)?.total ?? 0, EVERYTHING);
	functionList.fill(view.weights.filter(weight => view.matches?.has(weight.func) ?? true), view.root.total, func);
}

function search() {
	const wanted = searchBox.value.toLowerCase();
	const matches = new Set(data.functions.flatMap(([name], func) => wanted && name.toLowerCase().includes(wanted) ? func : []));
	const matched = view.root.samples.reduce((sum, [path, weight]) => wanted && data.paths[path].some(func => matches.has(func)) ? sum + weight : sum, 0);
	view.matches = wanted ? matches : null;
	element("matched").textContent = wanted ? `${percent(matched, view.root.total)} matched` : "";
	draw();
	choose(view.chosen);
}

function rebuild() {
	const samples = view.range ? spansWithin(view.range) : profile().samples;
	waitsMenu.hidden = !samples.some(sample => sample[3]) || samples.every(sample => sample[3]);
	const wanted = waitsMenu.hidden || waitsMenu.value === "all" ? samples : samples.filter(sample => Boolean(sample[3]) === (waitsMenu.value === "idle"));
	view.root = view.zoomed = treeOf(regrouped(wanted, groupingMenu.selectedIndex));
	view.weights = weigh(view.root.samples, path => path.length > 1 ? path.slice(1) : path);
	element("total").textContent = (view.root.total ? `${grouped(view.root.total)} ${profile().unit}` : "Nothing was recorded.") + data.note;
	fillTree(/** @type {HTMLTableElement} */ (element("tree")), view.root, choose);
	showRange();
	search();
}

function showEverything() {
	view.range = null;
	rebuild();
}

/** @param {MouseEvent} event */
function timeAt(event) {
	return Math.min(Math.max(event.offsetX / timelineCanvas.clientWidth, 0), 1) * timeline.length;
}

/** @param {MouseEvent} event */
flameCanvas.onmousemove = event => {
	const node = itemAt(view.flames, event);
	if (node) element("status").textContent = `${describe(node.func)[0]}: ${grouped(node.total)} ${profile().unit} (${percent(node.total, view.root.total)}) ${describe(node.func)[2]}`;
};
/** @param {MouseEvent} event */
flameCanvas.onclick = event => {
	view.zoomed = itemAt(view.flames, event) ?? view.zoomed;
	draw();
	choose(view.zoomed.func);
};
/** @param {PointerEvent} event */
timelineCanvas.onpointerdown = event => {
	timelineCanvas.setPointerCapture(event.pointerId);
	view.dragStart = timeAt(event);
	view.range = null;
};
/** @param {PointerEvent} event */
timelineCanvas.onpointermove = event => {
	const span = itemAt(view.spans, event), start = view.dragStart;
	timelineCanvas.title = span ? `${span[0]}, ${timeText(span[3] - span[2])}, in ${describe(data.paths[span[1]][0])[0]} (${threadOf(span)})` : "";
	if (start === null) return;
	view.range = Math.abs(timeAt(event) - start) > timeline.length / 500 ? [Math.min(start, timeAt(event)), Math.max(start, timeAt(event))] : null;
	showRange();
};
// Only spans have times, so a range shows their profile.
timelineCanvas.onpointerup = () => {
	view.dragStart = null;
	if (view.range) profileMenu.selectedIndex = data.profiles.findIndex(({name}) => name === SPANS_PROFILE);
	rebuild();
};
profileMenu.onchange = showEverything;
groupingMenu.onchange = waitsMenu.onchange = rebuild;
searchBox.oninput = search;
element("reset").onclick = () => {
	searchBox.value = "";
	showEverything();
};
onresize = () => {
	showRange();
	draw();
};

profileMenu.append(...data.profiles.map(({name}) => new Option(name)));
groupingMenu.selectedIndex = profile().grouping;
groupingMenu.hidden = !data.owners.some(([, tid]) => tid);
element("timeline-pane").hidden = !data.spans.length;
rebuild();
