// SPDX-License-Identifier: GPL-2.0-or-later
// What is drawn across the timeline's rows: the marks, the chosen moment, its wake-up, and the joins of the critical path.

/** With more steps than this in the range, the lines that join them would hide the rows. */
const MOST_JOINED_STEPS = 400;

/** @param {CanvasRenderingContext2D} pen @param {number} x @param {number} fromY @param {number} toY */
function drawArrow(pen, x, fromY, toY) {
	const back = toY > fromY ? -7 : 7;
	pen.fillRect(x - 1, fromY, 2, toY + back - fromY);
	pen.beginPath();
	pen.arc(x, fromY, 3, 0, 2 * Math.PI);
	pen.moveTo(x, toY);
	pen.lineTo(x - 4, toY + back);
	pen.lineTo(x + 4, toY + back);
	pen.fill();
}

/** @param {CanvasRenderingContext2D} pen @param {Threads} model @param {TimeScale} scale @param {(thread: Thread) => number} middleOf */
function drawPathJoins(pen, {steps, byOwner, byNumber}, scale, middleOf) {
	if (!steps) return;
	const bounds = [...byNumber.values()].map(thread => rowsWithin(steps, thread.steps, scale.range));
	if (bounds.reduce((count, [first, end]) => count + end - first, 0) > MOST_JOINED_STEPS) return;
	const rows = bounds.flatMap(([first, end]) => Array.from({length: end - first}, (_, i) => first + i));
	rows.sort((a, b) => steps.start[a] - steps.start[b]).forEach((row, i) => {
		const thread = byOwner[steps.owner[row]], earlier = byOwner[steps.owner[rows[i - 1]]];
		if (thread && earlier && thread !== earlier) pen.fillRect(scale.x(steps.start[row]), middleOf(earlier), 1, middleOf(thread) - middleOf(earlier));
	});
}

/** @param {TimelineView} view */
function drawOverlay({page, rows, list: {viewport}, scale}) {
	const {moment, span, palette, report: {threads, tables: {spans}}} = page;
	const pen = prepareCanvas(/** @type {HTMLCanvasElement} */ (element("overlay")), scale.width, viewport.clientHeight);
	const topOf = (/** @type {number} */ index) => (index < 0 ? rows.all.length - 1 : index) * ROW_HEIGHT - viewport.scrollTop;
	const middleOf = (/** @type {Thread} */ thread) => {
		const index = rows.indexOf(thread);
		return topOf(index < 0 ? rows.all.findIndex(({process}) => process.pid === thread.pid) : index) + ROW_HEIGHT / 2;
	};
	const outline = (/** @type {number} */ index, /** @type {number} */ start, /** @type {number} */ end) => {
		const [x, width] = scale.extent(start, end, 2);
		if (index >= 0 && end >= scale.range[0] && start <= scale.range[1]) pen.strokeRect(x, topOf(index) + 1, width, ROW_HEIGHT - 2);
	};
	drawMarksAndLosses(pen, page, scale, viewport.clientHeight);
	pen.fillStyle = palette.path;
	if (page.showsPath) drawPathJoins(pen, threads, scale, middleOf);
	Object.assign(pen, {fillStyle: palette.ink, strokeStyle: palette.ink, lineWidth: 2});
	const spansThread = span !== null && threads.byOwner[spans.owner[span]];
	if (spansThread) outline(rows.indexOf(spansThread, span), spans.start[span], spans.start[span] + spans.length[span]);
	if (!moment) return;
	const {stretch, time, woken} = moment, wakeUp = threads.wakeUpOf(stretch);
	outline(rows.indexOf(stretch.thread), stretch.start, stretch.end);
	if (wakeUp) drawArrow(pen, scale.x(wakeUp.time), middleOf(wakeUp.waker), middleOf(stretch.thread));
	else if (woken) drawArrow(pen, scale.x(time), middleOf(stretch.thread), middleOf(woken));
}
