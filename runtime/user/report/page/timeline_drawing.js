// SPDX-License-Identifier: GPL-2.0-or-later
// Draws the tracks of the timeline. A pixel may cover thousands of switches, so each column shows the share of its time that
// each state took, and no state is lost by being short.

/** Maps a range of time to the columns of a track. */
class TimeScale {
	/** @param {TimeRange} range @param {number} width */
	constructor(range, width) {
		this.range = range;
		this.width = width;
		this.pixelsPerTime = width / (range[1] - range[0]);
	}

	/** @param {number} time */
	x(time) {
		return (time - this.range[0]) * this.pixelsPerTime;
	}

	/** @param {number} x */
	time(x) {
		return Math.round(this.range[0] + clamp(x, 0, this.width) / this.pixelsPerTime);
	}

	/**
	 * The left and the width of what lies in the track.
	 * @param {number} start
	 * @param {number} end
	 * @param {number} narrowest
	 */
	extent(start, end, narrowest) {
		const left = clamp(this.x(start), 0, this.width - narrowest);
		return [left, Math.max(Math.min(this.x(end), this.width) - left, narrowest)];
	}

	columns() {
		return new Float32Array(this.width);
	}

	/**
	 * Adds to each column the part of it that the interval covers.
	 * @param {Float32Array} columns
	 * @param {number} start
	 * @param {number} end
	 */
	cover(columns, start, end) {
		const left = Math.max(this.x(start), 0), right = Math.min(this.x(end), this.width);
		for (let column = Math.floor(left); column < right; column++) columns[column] += Math.min(right, column + 1) - Math.max(left, column);
	}

	/** @param {Float32Array} columns @param {Intervals} table @param {Rows} rows */
	coverRows(columns, table, rows) {
		const [first, end] = rowsWithin(table, rows, this.range);
		for (let row = first; row < end; row++) this.cover(columns, table.start[row], table.start[row] + table.length[row]);
		return columns;
	}
}

/**
 * How many CPUs the threads kept busy in each column. Without switches, the samples tell.
 * @param {Threads} model
 * @param {Thread[]} threads
 * @param {TimeScale} scale
 */
function cpuUse({tables: {runs}, samples, sampleLength}, threads, scale) {
	const columns = scale.columns();
	for (const thread of threads) {
		if (runs.rows) scale.coverRows(columns, runs, thread.runs);
		else for (const time of samples?.start.subarray(...rowsWithin(samples, thread.samples, scale.range)) ?? []) scale.cover(columns, time - sampleLength, time);
	}
	return columns;
}

/** @param {CanvasRenderingContext2D} pen @param {Float32Array} columns @param {number} bottom @param {number} unit the height of 1 @param {string} colour */
function drawBars(pen, columns, bottom, unit, colour) {
	pen.fillStyle = colour;
	pen.beginPath();
	columns.forEach((value, x) => value && pen.rect(x, bottom, 1, -Math.max(value * unit, 1)));
	pen.fill();
}

/** @param {Float32Array} columns */
function busiestColumn(columns) {
	return Math.max(1, Math.ceil(Math.max(...columns) - 0.02));
}

/**
 * A blocked thread is a thin line, so that the states differ by more than their colours. Running and waiting for a CPU rise from
 * the foot of the row, by their shares of the column.
 * @param {CanvasRenderingContext2D} pen
 * @param {Threads} model
 * @param {Thread} thread
 * @param {TimeScale} scale
 * @param {Palette} palette
 */
function drawStates(pen, model, thread, scale, palette) {
	const {waits} = model.tables, [first, end] = rowsWithin(waits, thread.waits, scale.range), running = cpuUse(model, [thread], scale);
	/** @type {Record<string, Float32Array>} */
	const shares = {runnable: scale.columns(), blocked: scale.columns(), idle: scale.columns(), held: scale.columns()};
	const {runnable, blocked, idle, held} = shares;
	for (let wait = first; wait < end; wait++) {
		const woken = waits.start[wait] + waits.blocked[wait];
		scale.cover(shares[model.blockedState(wait)], waits.start[wait], woken);
		scale.cover(runnable, woken, waits.start[wait] + waits.length[wait]);
	}
	for (const state of /** @type {const} */ (["idle", "held", "blocked"])) {
		pen.fillStyle = palette.states[state];
		pen.beginPath();
		shares[state].forEach((share, x) => share && share >= Math.max(blocked[x], idle[x], held[x]) && pen.rect(x, 7, 1, 6));
		pen.fill();
	}
	const height = ROW_HEIGHT - 4;
	drawBars(pen, runnable.map((share, x) => share && Math.min(share + running[x], 1)), ROW_HEIGHT - 2, height, palette.states.runnable);
	drawBars(pen, running.map(share => Math.min(share, 1)), ROW_HEIGHT - 2, height, palette.states.running);
}

/**
 * Fades what is not on the critical path, and draws a line over and under what is.
 * @param {CanvasRenderingContext2D} pen
 * @param {Float32Array} onPath
 * @param {Palette} palette
 */
function drawPath(pen, onPath, palette) {
	Object.assign(pen, {globalCompositeOperation: "destination-out", fillStyle: "rgb(0 0 0 / 72%)"});
	onPath.forEach((share, x) => share || pen.fillRect(x, 0, 1, ROW_HEIGHT));
	Object.assign(pen, {globalCompositeOperation: "source-over", fillStyle: palette.path});
	onPath.forEach((share, x) => share && [0, ROW_HEIGHT - 2].forEach(y => pen.fillRect(x, y, 1, 2)));
}

/** @param {CanvasRenderingContext2D} pen @param {Page} page @param {number[]} lane @param {TimeScale} scale */
function drawSpans(pen, {report: {tables: {spans}, catalogue: {texts}}, scope: {matches}, palette}, lane, scale) {
	let drawnUntil = -Infinity;
	for (const span of lane) {
		const start = spans.start[span], end = start + spans.length[span], isMatch = matches?.texts[spans.label[span]];
		if (end < scale.range[0] || start > scale.range[1] || (scale.x(end) < drawnUntil && !isMatch)) continue;
		const [x, width] = scale.extent(start, end, isMatch ? 2 : 1), label = texts[spans.label[span]];
		pen.globalAlpha = matches && !isMatch ? 0.45 : 1;
		pen.fillStyle = isMatch ? palette.match : palette.ofSpan(label);
		pen.fillRect(x, 2, width > 3 ? width - 1 : width, ROW_HEIGHT - 4);
		pen.fillStyle = palette.ink;
		drawFitted(pen, label, x + 4, ROW_HEIGHT / 2, width - 8);
		drawnUntil = x + width;
	}
}

/** @typedef {{mark: number, x: number, width: number}} Flag A mark's label on the ruler. */

/**
 * The ticks are at round times, and the marks are labelled where there is room.
 * @param {CanvasRenderingContext2D} pen
 * @param {Page} page
 * @param {TimeScale} scale
 */
function drawRuler(pen, {report: {tables: {marks}, catalogue: {texts}}, scope: {matches}, palette}, scale) {
	const [from, to] = scale.range, least = Math.max(96 / scale.pixelsPerTime, 1), power = 10 ** Math.floor(Math.log10(least));
	const step = power * ([1, 2, 5].find(factor => factor * power >= least) ?? 10);
	const shown = Array.from({length: marks.rows}, (_, mark) => mark).filter(mark => marks.start[mark] >= from && marks.start[mark] <= to);
	const taken = scale.columns();
	/** @type {Flag[]} */
	const flags = [];
	let free = 0;
	for (const mark of shown.sort((a, b) => marks.start[a] - marks.start[b])) {
		const label = texts[marks.label[mark]], width = Math.min(pen.measureText(label).width + 9, 140);
		const x = Math.min(scale.x(marks.start[mark]), scale.width - width), isMatch = matches?.texts[marks.label[mark]];
		if (x < free && !isMatch) continue;
		pen.fillStyle = isMatch ? palette.match : palette.accent;
		pen.fillRect(x, 2, width, ROW_HEIGHT - 2);
		pen.fillStyle = isMatch ? palette.ink : palette.paper;
		drawFitted(pen, label, x + 4, ROW_HEIGHT / 2 + 1, Math.max(width - 8, 18));
		flags.push({mark, x, width});
		free = x + width + 1;
		taken.fill(1, Math.max(x, 0), free);
	}
	pen.fillStyle = palette.faint;
	for (let tick = Math.ceil(from / step); tick * step <= to && tick < from / step + scale.width; tick++) {
		const x = scale.x(tick * step), label = momentText(tick * step, step), end = x + 4 + pen.measureText(label).width;
		if (end > scale.width || taken.subarray(x, end).includes(1)) continue;
		pen.fillRect(x, 4, 1, ROW_HEIGHT - 4);
		pen.fillText(label, x + 4, ROW_HEIGHT / 2);
	}
	return flags;
}

/**
 * Draws a line at each mark, and shades where events were lost.
 * @param {CanvasRenderingContext2D} pen
 * @param {Page} page
 * @param {TimeScale} scale
 * @param {number} height
 */
function drawMarksAndLosses(pen, {report: {tables: {marks, losses}}, palette}, scale, height) {
	const lost = scale.columns(), marked = scale.columns();
	for (let loss = 0; loss < losses.rows; loss++) scale.cover(lost, losses.start[loss], losses.start[loss] + losses.length[loss]);
	for (let mark = 0; mark < marks.rows; mark++)
		if (marks.start[mark] <= scale.range[1]) marked[Math.min(Math.floor(scale.x(marks.start[mark])), scale.width - 1)] = 1;
	pen.globalAlpha = 0.2;
	drawBars(pen, lost.map(Math.sign), height, height, palette.path);
	pen.globalAlpha = 0.7;
	drawBars(pen, marked, height, height, palette.accent);
	pen.globalAlpha = 1;
}
