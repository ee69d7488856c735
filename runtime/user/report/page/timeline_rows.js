// SPDX-License-Identifier: GPL-2.0-or-later
// Which rows the timeline has, and what each looks like. A process with one thread has only that thread's row.

/**
 * @typedef {object} TimelineRow
 * @property {"others" | "process" | "thread" | "spans"} kind "others" heads the processes that the run did not cover
 * @property {Process} process
 * @property {Thread} thread for a process, its first
 * @property {number[]} lane the spans that are drawn in the row
 */

/** @param {Thread} thread */
function hasStates({runs, waits, samples}) {
	return runs[0] < runs[1] || waits[0] < waits[1] || samples[0] < samples[1];
}

class TimelineRows {
	/** @param {Page} page */
	constructor(page) {
		this.page = page;
		/** @type {TimelineRow[]} */
		this.all = [];
		/** @type {Set<Process>} */
		this.closed = new Set();
		this.showsOthers = false;
		this.otherCount = 0;
		/** @type {Map<TimelineRow, HTMLCanvasElement>} The tracks that are in sight. */
		this.tracks = new Map();
	}

	/**
	 * A thread that did not exist in the range has no row.
	 * @param {Process} process
	 * @returns {TimelineRow[]}
	 */
	rowsOf(process) {
		const {scope: {range}, report: {threads: model}} = this.page;
		const threads = process.threads.filter(thread => !range || model.existsIn(thread, range));
		const leaders = threads.filter(thread => this.timeOnPath([thread]));
		/** @type {TimelineRow[]} */
		const rows = threads.length && process.threads.length > 1 ? [{kind: "process", process, thread: process.threads[0], lane: []}] : [];
		for (const thread of this.closed.has(process) ? [] : new Set([...leaders, ...threads])) {
			const lanes = hasStates(thread) || !thread.lanes.length ? [[], ...thread.lanes] : thread.lanes;
			lanes.forEach((lane, i) => rows.push({kind: i ? "spans" : "thread", process, thread, lane}));
		}
		return rows;
	}

	/**
	 * The threads' time on the critical path within the range, while that is highlighted.
	 * @param {Thread[]} threads
	 */
	timeOnPath(threads) {
		const {showsPath, scope: {shownRange: [from, to]}, report: {threads: {steps}}} = this.page;
		let time = 0;
		for (const thread of showsPath ? threads : []) {
			const [first, end] = steps ? rowsWithin(steps, thread.steps, [from, to]) : [0, 0];
			for (let row = first; steps && row < end; row++) time += Math.min(steps.start[row] + steps.length[row], to) - Math.max(steps.start[row], from);
		}
		return time;
	}

	/** The processes with most time on a highlighted critical path come first. */
	list() {
		const {processes} = this.page.report.threads, times = new Map(processes.map(process => [process, this.timeOnPath(process.threads)]));
		const leaders = [...times].filter(([, time]) => time).sort((a, b) => b[1] - a[1]).map(([process]) => process);
		const rest = processes.filter(process => !times.get(process)), others = rest.filter(process => !process.isCovered);
		this.all = [...leaders, ...rest.filter(process => process.isCovered)].flatMap(process => this.rowsOf(process));
		const otherRows = others.flatMap(process => this.rowsOf(process));
		this.otherCount = others.reduce((count, {threads}) => count + threads.length, 0);
		if (otherRows.length) this.all.push({kind: "others", process: others[0], thread: others[0].threads[0], lane: []});
		if (this.showsOthers) this.all = this.all.concat(otherRows);
	}

	/** @param {TimelineRow} row */
	isOpen({kind, process}) {
		return kind === "others" ? this.showsOthers : !this.closed.has(process);
	}

	/** @param {TimelineRow} row */
	toggle({kind, process}) {
		if (kind === "others") this.showsOthers = !this.showsOthers;
		else if (!this.closed.delete(process)) this.closed.add(process);
		this.list();
	}

	/** @param {Thread} thread @param {number | null} [span] */
	indexOf(thread, span = null) {
		return this.all.findIndex(row => row.thread === thread && (span === null ? row.kind === "thread" : row.lane.includes(span)));
	}

	/**
	 * Opens what hides the thread.
	 * @param {Thread} thread
	 */
	uncover(thread) {
		const process = this.page.report.threads.processes.find(({threads}) => threads.includes(thread));
		if (!process || this.indexOf(thread) >= 0) return;
		this.closed.delete(process);
		this.showsOthers ||= !process.isCovered;
		this.list();
	}

	/**
	 * What choosing the row narrows the page to.
	 * @param {TimelineRow} row
	 */
	choicesOf({kind, process, thread}) {
		return {pid: String(process.pid), tid: kind === "process" || process.threads.length === 1 ? "" : String(thread.tid)};
	}

	/** @param {TimelineRow} row @param {TimeScale} scale */
	drawTrack({kind, process, thread, lane}, scale) {
		const {page} = this, {palette, report: {threads}} = page, canvas = make("canvas", "track");
		const pen = prepareCanvas(canvas, scale.width, ROW_HEIGHT);
		if (lane.length) {
			drawSpans(pen, page, lane, scale);
		} else if (kind === "process") {
			const use = cpuUse(threads, process.threads, scale);
			pen.globalAlpha = page.showsPath ? 0.25 : 0.6;
			drawBars(pen, use, ROW_HEIGHT - 1, (ROW_HEIGHT - 3) / busiestColumn(use), palette.states.running);
		} else if (kind === "thread") {
			drawStates(pen, threads, thread, scale, palette);
			if (page.showsPath && threads.steps) drawPath(pen, scale.coverRows(scale.columns(), threads.steps, thread.steps), palette);
		}
		return canvas;
	}

	/** @param {TimelineRow} row */
	makeLabel(row) {
		const {kind, process, thread} = row, {scope, choices} = this.page, wanted = this.choicesOf(row);
		const isAlone = process.threads.length === 1, name = kind === "process" || isAlone ? process.name : thread.name;
		const label = make("span", "label", make("span", "twisty"));
		if (kind === "others") label.append(make("span", "name", `${this.page.report.threads.hasEveryThread ? "Not traced" : "Wakers"}: ${countText(this.otherCount, "threads")}`));
		else if (kind !== "spans") label.append(make("span", "name", name), make("small", "", String(kind === "process" ? process.pid : thread.tid)));
		if (kind === "others" || kind === "spans") return label;
		label.title = thread.command;
		label.classList.add(kind === "process" || isAlone ? "kind-process" : "of-process");
		label.classList.toggle("match", Boolean(scope.matches?.test(name)));
		label.classList.toggle("chosen", choices.pid === wanted.pid && (isAlone || choices.tid === wanted.tid));
		return label;
	}

	/**
	 * Scrolling draws only the tracks that come into sight.
	 * @param {number} first
	 * @param {number} end
	 * @param {TimeScale} scale
	 */
	makeRows(first, end, scale) {
		const {scope, palette, showsPath, report: {memory}} = this.page, rows = this.all.slice(first, end);
		if (memory.hasChanged("tracks", [scale, palette, showsPath, scope.matches])) this.tracks.clear();
		this.tracks = new Map(rows.map(row => [row, this.tracks.get(row) ?? this.drawTrack(row, scale)]));
		return [...this.tracks].map(([row, track]) => {
			const made = make("div", "row", this.makeLabel(row), track), {kind, process, thread} = row;
			if (kind === "others" || kind === "process") made.setAttribute("aria-expanded", String(this.isOpen(row)));
			made.classList.toggle("left-out", kind !== "others" && !scope.includes(process.pid, kind === "process" ? scope.tid ?? 0 : thread.tid));
			return made;
		});
	}
}
