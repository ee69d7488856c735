// SPDX-License-Identifier: GPL-2.0-or-later
// The flame graph and the timeline, each on a canvas.
"use strict";

const ROW = 18;
const NARROWEST = 0.5;
const HUES = {program: 32, kernel: 208, process: 210, note: 270, python: 105};
const SATURATIONS = {program: 85, kernel: 62, process: 12, note: 45, python: 45};

/** @template T @typedef {{x: number, y: number, width: number, item: T}} Box */

/** @param {HTMLCanvasElement} canvas @param {number} rows */
function prepare(canvas, rows) {
	canvas.style.height = `${rows * ROW}px`;
	canvas.width = canvas.clientWidth * devicePixelRatio;
	canvas.height = rows * ROW * devicePixelRatio;
	const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
	pen.scale(devicePixelRatio, devicePixelRatio);
	pen.font = "12px system-ui, sans-serif";
	return pen;
}

/** @param {CanvasRenderingContext2D} pen @param {Box<unknown>} box @param {string} colour @param {string} text */
function drawBox(pen, {x, y, width}, colour, text) {
	pen.fillStyle = colour;
	pen.fillRect(x, y, Math.max(width - 1, NARROWEST), ROW - 1);
	if (width < 28) return;
	const room = Math.floor((width - 8) / 6.6);
	pen.fillStyle = "#14181c";
	pen.fillText(text.length > room ? `${text.slice(0, room - 1)}…` : text, x + 4, y + ROW - 5, width - 8);
}

/** @template T @param {Box<T>[]} boxes @param {MouseEvent} event */
function itemAt(boxes, {offsetX, offsetY}) {
	return boxes.find(({x, y, width}) => offsetX >= x && offsetX < x + Math.max(width, 2) && offsetY >= y && offsetY < y + ROW)?.item;
}

/** @param {HTMLCanvasElement} canvas @param {CallNode} zoomed @param {Set<number> | null} matches */
function drawFlames(canvas, zoomed, matches) {
	/** @type {Box<CallNode>[]} */
	const boxes = [];
	const whole = canvas.clientWidth, scale = whole / (zoomed.total || 1);
	for (let node = zoomed.parent; node; node = node.parent) boxes.push({x: 0, y: node.depth * ROW, width: whole, item: node});
	let next = boxes.push({x: 0, y: zoomed.depth * ROW, width: whole, item: zoomed}) - 1;
	for (; next < boxes.length; next++) {
		let {x} = boxes[next];
		for (const child of boxes[next].item.children) {
			if (child.total * scale < NARROWEST) break;
			boxes.push({x, y: child.depth * ROW, width: child.total * scale, item: child});
			x += child.total * scale;
		}
	}
	const pen = prepare(canvas, boxes[boxes.length - 1].item.depth + 1);
	for (const box of boxes) {
		const [name, kind] = describe(box.item.func);
		const colour = `hsl(${HUES[kind] + (box.item.func * 7 % 5) * 3} ${SATURATIONS[kind]}% ${matches || box.item.depth < zoomed.depth ? 88 : 72}%)`;
		drawBox(pen, box, matches?.has(box.item.func) ? "#f472b6" : colour, name);
	}
	return boxes;
}

/** @param {Span} span */
function threadOf(span) {
	return data.owners[span[4]][1];
}

/** A thread has a row for each depth at which its spans overlap. */
function layOutSpans() {
	/** @type {{span: Span, row: number}[]} */
	const placed = [];
	/** @type {number[]} */
	let ends = [];
	let first = 1, thread = NaN;
	for (const span of data.spans.filter(span => span[5] !== "part").sort((a, b) => threadOf(a) - threadOf(b) || a[2] - b[2] || b[3] - a[3])) {
		if (threadOf(span) !== thread) [first, ends, thread] = [first + ends.length, [], threadOf(span)];
		const free = ends.findIndex(end => end <= span[2]), lane = free < 0 ? ends.length : free;
		ends[lane] = span[3];
		placed.push({span, row: first + lane});
	}
	return {placed, rows: first + ends.length, length: data.spans.reduce((last, span) => Math.max(last, span[3]), 1)};
}

const timeline = layOutSpans();
/** A canvas cannot be much higher, so further rows share these. */
const MOST_TIMELINE_ROWS = 800;

/** @param {number} microseconds */
function timeText(microseconds) {
	return microseconds < 1e6 ? `${(microseconds / 1e3).toFixed(1)} ms` : `${(microseconds / 1e6).toFixed(2)} s`;
}

/** @param {HTMLCanvasElement} canvas @param {TimeRange | null} range */
function drawTimeline(canvas, range) {
	const pen = prepare(canvas, Math.min(timeline.rows, MOST_TIMELINE_ROWS)), scale = canvas.clientWidth / timeline.length;
	pen.fillStyle = "#616b76";
	for (let part = 0; part < 8; part++) {
		pen.fillRect(part * canvas.clientWidth / 8, 4, 1, ROW - 6);
		pen.fillText(timeText(part * timeline.length / 8), part * canvas.clientWidth / 8 + 4, ROW - 5);
	}
	const boxes = timeline.placed.map(({span, row}) =>
		({x: span[2] * scale, y: (1 + (row - 1) % (MOST_TIMELINE_ROWS - 1)) * ROW, width: (span[3] - span[2]) * scale, item: span}));
	for (const box of boxes) drawBox(pen, box, `hsl(${box.item[0].length * 47 % 360} 55% 72%)`, box.item[0]);
	if (range) {
		pen.fillStyle = "rgb(255 255 255 / 70%)";
		pen.fillRect(0, ROW, range[0] * scale, canvas.clientHeight);
		pen.fillRect(range[1] * scale, ROW, canvas.clientWidth, canvas.clientHeight);
	}
	return boxes;
}
