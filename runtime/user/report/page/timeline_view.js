// SPDX-License-Identifier: GPL-2.0-or-later
// The timeline, and how the mouse and the keys act on it. Its rows show the chosen range, so narrowing the page zooms them too.

const LABEL_WIDTH = 184;
/** A pointer that has moved less than this has clicked. */
const LEAST_DRAG = 4;
const SHORTEST_RANGE = 100;

class TimelineView {
	/** @param {Page} page */
	constructor(page) {
		this.page = page;
		this.rows = new TimelineRows(page);
		this.overview = new TimelineOverview(page);
		this.scale = new TimeScale(page.report.threads.whole, 1);
		this.hasDragged = false;
		/** @type {Flag[]} */
		this.flags = [];
		this.list = new VirtualList(element("threads"), {
			makeRows: (first, end) => this.draw(first, end),
			clicked: (index, event) => this.hasDragged || this.click(this.rows.all[index], event),
			keys: index => this.keys(this.rows.all[index]),
		});
		const {viewport} = this.list, pathBox = /** @type {HTMLInputElement} */ (element("path"));
		viewport.onmouseleave = hideTip;
		viewport.onmousemove = event => showTip(event.clientX, event.clientY, event.buttons ? [] : this.describe(event));
		viewport.addEventListener("wheel", event => this.zoomByWheel(event), {passive: false});
		this.allowDrag(viewport, () => this.scale);
		this.allowDrag(element("ruler"), () => this.scale);
		this.allowDrag(this.overview.canvas, () => this.overview.scale);
		element("ruler").onclick = event => this.hasDragged || this.clickRuler(this.trackX(event));
		this.overview.canvas.onclick = () => this.hasDragged || page.chooseRange(null);
		for (const id of ["from", "to"]) element(id).onchange = () => page.choose({[id]: this.typedTime(id)});
		element("whole-run").onclick = () => page.chooseRange(null);
		pathBox.onchange = () => page.choose({path: pathBox.checked ? "1" : ""});
		pathBox.disabled = !page.report.threads.steps;
		element("path-choice").title = page.report.catalogue.timeline?.pathNote ?? "";
		element("path-choice").hidden = !page.report.catalogue.timeline;
		element("timeline-pane").hidden = element("timeline-splitter").hidden = !page.report.threads.processes.length;
		// A timeline of few rows leaves its room to the graph.
		element("timeline-pane").style.setProperty("--rows", String(page.report.threads.processes.reduce((count, {threads}) =>
			count + Number(threads.length > 1) + threads.reduce((rows, thread) => rows + thread.lanes.length + Number(hasStates(thread)), 0), 0)));
		element("timeline-pane").style.setProperty("--label-width", `${LABEL_WIDTH}px`);
	}

	/**
	 * A time may be typed with its unit, or with a decimal comma. The address has seconds.
	 * @param {string} id
	 */
	typedTime(id) {
		const text = /** @type {HTMLInputElement} */ (element(id)).value.trim();
		const [, number, unit] = /^(\d*[.,]?\d+) *([mµun]?s|)$/.exec(text) ?? [];
		const factor = NANOSECONDS_IN.get(unit?.replace("µ", "u") || "s") ?? 0;
		return number ? rangeChoices([Number(number.replace(",", ".")) * factor, 0]).from : text;
	}

	/**
	 * The pointer's place in the tracks.
	 * @param {MouseEvent} event
	 */
	trackX(event) {
		return event.clientX - this.overview.canvas.getBoundingClientRect().left;
	}

	/** @param {HTMLElement} target @param {() => TimeScale} scaleOf */
	allowDrag(target, scaleOf) {
		const band = element("drag");
		target.onpointerdown = down => {
			const scale = scaleOf(), start = this.trackX(down);
			const ends = (/** @type {MouseEvent} */ event) => [start, clamp(this.trackX(event), 0, scale.width)].sort((a, b) => a - b);
			this.hasDragged = false;
			if (down.button || start < 0 || start > scale.width) return;
			target.setPointerCapture(down.pointerId);
			if (target === this.list.viewport) this.list.cursor = Math.min(this.list.indexAt(down), this.list.count - 1);
			target.onpointermove = move => {
				const [left, right] = ends(move), {top, height} = target.getBoundingClientRect();
				this.hasDragged = right - left >= LEAST_DRAG;
				band.hidden = !this.hasDragged;
				band.textContent = durationText(scale.time(right) - scale.time(left));
				Object.assign(band.style, {left: `${down.clientX - start + left}px`, width: `${right - left}px`, top: `${top}px`, height: `${height}px`});
			};
			target.onpointerup = up => this.hasDragged && this.page.chooseRange([scale.time(ends(up)[0]), scale.time(ends(up)[1])]);
		};
		target.onlostpointercapture = () => {
			target.onpointermove = target.onpointerup = null;
			band.hidden = true;
		};
	}

	/**
	 * Makes the range `factor` times as long, and keeps that time in its place.
	 * @param {number} factor
	 * @param {number} time
	 * @param {boolean} [replaces]
	 */
	zoom(factor, time, replaces) {
		const [start, end] = this.scale.range, length = Math.max((end - start) * factor, SHORTEST_RANGE);
		this.page.slideRange(time - length * (time - start) / (end - start), length, replaces);
	}

	/**
	 * A touchpad's pinch comes as the wheel with Ctrl.
	 * @param {WheelEvent} event
	 */
	zoomByWheel(event) {
		if (!event.ctrlKey) return;
		event.preventDefault();
		this.zoom(2 ** clamp(event.deltaY / 100, -1, 1), this.scale.time(this.trackX(event)), Boolean(this.page.scope.range));
	}

	/**
	 * The span of the row that is at that place, or else very near it.
	 * @param {TimelineRow} row
	 * @param {number} x
	 */
	spanAt({lane}, x) {
		const {start, length} = this.page.report.tables.spans;
		const within = (/** @type {number} */ slack) => lane.find(span => this.scale.x(start[span]) - slack <= x && x <= this.scale.x(start[span] + length[span]) + slack);
		return within(0) ?? within(3);
	}

	/** @param {MouseEvent} event */
	describe(event) {
		const {stacks, threads, tables: {spans, waits}, catalogue: {texts}} = this.page.report;
		const row = this.rows.all[this.list.indexAt(event)], x = this.trackX(event);
		if (!row || x < 0 || x > this.scale.width) return [];
		const span = this.spanAt(row, x);
		if (span !== undefined) return [texts[spans.label[span]], durationText(spans.length[span])];
		if (row.kind !== "thread" || row.lane.length) return [];
		const stretch = threads.stretchAt(row.thread, this.scale.time(x)), {state, start, end} = stretch, waker = threads.wakeUpOf(stretch)?.waker;
		if (state === "unknown") return [];
		const reason = state === "running" || state === "runnable" || waits.path[stretch.row] < 0 ? "" : stacks.reasonFor(waits.path[stretch.row]);
		return [`${STATE_NAMES[state]} for ${durationText(end - start)}`, reason && `In ${reason}`, waker ? `Woken by ${threadLabel(waker)}` : ""];
	}

	/** @param {TimelineRow} row @param {MouseEvent} event */
	click(row, event) {
		const x = this.trackX(event), span = this.spanAt(row, x), isOnTwisty = x < ROW_HEIGHT - LABEL_WIDTH;
		if (row.kind === "others" || (row.kind === "process" && isOnTwisty)) this.toggle(row);
		else if (x < 0 || row.kind === "process") this.narrowTo(row);
		else if (span !== undefined) this.page.chooseSpan(span);
		else if (!row.lane.length) this.page.chooseMoment(row.thread, this.scale.time(x));
	}

	/** @param {TimelineRow} row */
	toggle(row) {
		this.rows.toggle(row);
		this.list.fill(this.rows.all.length, this.list.cursor);
	}

	/**
	 * Choosing the row again undoes that.
	 * @param {TimelineRow} row
	 */
	narrowTo(row) {
		const {choices} = this.page, wanted = this.rows.choicesOf(row), isChosen = choices.pid === wanted.pid && choices.tid === wanted.tid;
		this.page.choose({...isChosen ? {pid: "", tid: ""} : wanted, zoom: [], up: []});
	}

	/**
	 * Goes to the row's next or previous stretch or span, or else opens or closes it.
	 * @param {TimelineRow} row
	 * @param {number} step
	 */
	step(row, step) {
		const {page} = this, {moment, span, report: {threads, tables: {spans}}} = page, {lane, thread} = row;
		const time = moment?.time ?? (span === null ? this.scale.range[step > 0 ? 0 : 1] : spans.start[span]);
		if (row.kind === "others" || row.kind === "process") {
			if (this.rows.isOpen(row) !== step > 0) this.toggle(row);
		} else if (lane.length) {
			const after = lane.findIndex(each => spans.start[each] + spans.length[each] >= time), here = span === null ? -1 : lane.indexOf(span);
			page.chooseSpan(lane[clamp(here >= 0 ? here + step : after >= 0 ? after : lane.length, 0, lane.length - 1)], {replaces: true});
		} else {
			const from = moment?.stretch.thread === thread ? moment.stretch : null;
			let next = threads.stretchAt(thread, !from ? Math.min(time, threads.whole[1] - 1) : step > 0 ? from.end : from.start - 1);
			if (next.state === "unknown") next = threads.stretchAt(thread, step > 0 ? next.end : next.start - 1);
			const within = clamp(from ? step > 0 ? next.start : next.end - 1 : time, next.start, next.end - 1);
			if (next.state !== "unknown" && within === clamp(within, ...threads.whole)) page.chooseMoment(thread, within, {replaces: true});
		}
	}

	/** @param {TimelineRow} row */
	keys(row) {
		const {page} = this, {moment, span, report: {tables: {spans}}} = page, [start, end] = this.scale.range, length = end - start;
		const time = moment?.time ?? (span === null ? NaN : spans.start[span]), centre = time >= start && time <= end ? time : start + length / 2;
		/** @type {TimeRange | null} */
		const chosen = moment ? [moment.stretch.start, moment.stretch.end] : span === null ? null : [time, time + spans.length[span]];
		const activate = () => row.kind === "others" ? this.toggle(row) : this.narrowTo(row);
		return {
			"Enter": activate, " ": activate, "ArrowLeft": () => this.step(row, -1), "ArrowRight": () => this.step(row, 1),
			"Shift+ArrowLeft": () => page.slideRange(start - length / 4, length), "Shift+ArrowRight": () => page.slideRange(start + length / 4, length),
			"+": () => this.zoom(0.5, centre), "=": () => this.zoom(0.5, centre), "-": () => this.zoom(2, centre),
			"0": () => page.chooseRange(null), "r": () => chosen && page.chooseRange(chosen), "w": () => page.goToWaker(),
		};
	}

	/** @param {Thread} thread @param {number | null} [span] */
	reveal(thread, span) {
		this.rows.uncover(thread);
		this.list.fill(this.rows.all.length, -1);
		this.list.reveal(this.rows.indexOf(thread, span));
	}

	/** The row may have been chosen here, and then the cursor is on it already. */
	revealChosen() {
		const {scope, report: {threads}} = this.page, isChosen = (/** @type {Thread} */ {pid, tid}) => scope.includes(pid, tid);
		const current = this.rows.all[this.list.cursor], thread = threads.all.find(isChosen);
		if (thread && !(current && isChosen(current.thread))) this.reveal(thread);
	}

	/** @param {number} x */
	clickRuler(x) {
		const {threads, tables: {marks}} = this.page.report, mark = this.flags.find(flag => x >= flag.x && x < flag.x + flag.width)?.mark;
		const thread = mark === undefined ? undefined : threads.byOwner[marks.owner[mark]];
		if (thread && mark !== undefined) this.page.chooseMoment(thread, marks.start[mark]);
	}

	scrollToTop() {
		this.list.scrollToTop();
	}

	/**
	 * Draws all that depends on the width or the scrolling, and gives the rows.
	 * @param {number} first
	 * @param {number} end
	 */
	draw(first, end) {
		const {page} = this, {scope, report: {memory}} = page, width = this.list.viewport.clientWidth - LABEL_WIDTH;
		if (width < 1) return [];
		this.scale = memory.get("time scale", [width, `${scope.range}`], () => new TimeScale(scope.shownRange, width));
		if (memory.hasChanged("timeline heads", [this.scale, scope])) {
			this.overview.draw(width);
			this.flags = drawRuler(prepareCanvas(/** @type {HTMLCanvasElement} */ (element("ruler")), width, ROW_HEIGHT), page, this.scale);
		}
		drawOverlay(this);
		return this.rows.makeRows(first, end, this.scale);
	}

	showControls() {
		const {scope: {range, shownRange: [from, to]}, palette, showsPath, report: {threads, memory, tables: {runs, waits, losses}, catalogue: {texts}}} = this.page;
		for (const [id, time] of Object.entries({from, to})) Object.assign(element(id), {value: momentText(time, (to - from) / 1000)});
		Object.assign(element("path"), {checked: showsPath});
		element("whole-run").setAttribute("aria-disabled", String(!range));
		const hasHolds = memory.get("has holds", [], () => waits.rows > 0 && waits.cause.some(cause => texts[cause] === "spile"));
		/** @type {ThreadState[]} */
		const states = runs.rows ? ["running", "runnable", "blocked", "idle"] : threads.samples?.rows ? ["running"] : [];
		/** @type {[string, string][]} */
		const entries = states.concat(hasHolds ? ["held"] : []).map(state => [palette.states[state], STATE_NAMES[state]]);
		if (this.overview.hasCpuUse) entries.push([palette.line, "CPU use of other threads"]);
		if (showsPath) entries.push([palette.path, "Critical path"]);
		if (losses.rows) entries.push([`${palette.path}44`, "Events lost"]);
		fillLegend(element("timeline-legend"), entries);
	}

	/** A new range has other rows. The cursor's row, or else the first in sight, keeps its place in the pane. */
	relist() {
		const {rows, list} = this, {viewport} = list, earlier = rows.all, first = Math.floor(viewport.scrollTop / ROW_HEIGHT);
		const key = (/** @type {TimelineRow} */ {kind, thread, lane}) => `${kind} ${thread.number} ${lane[0]}`;
		rows.list();
		const indexes = new Map(rows.all.map((row, index) => [key(row), index])), moved = earlier.map(row => indexes.get(key(row)) ?? -1);
		const hasCursor = moved[list.cursor] >= 0 && list.cursor >= first && (list.cursor - first) * ROW_HEIGHT < viewport.clientHeight;
		const anchor = hasCursor ? list.cursor : moved.findIndex((index, i) => i >= first && index >= 0);
		const scrollTop = anchor < 0 ? 0 : viewport.scrollTop + (moved[anchor] - anchor) * ROW_HEIGHT;
		list.fill(rows.all.length, moved[list.cursor] ?? -1, scrollTop);
	}

	render() {
		const {page, rows, list} = this, {moment, span, choices, report: {memory, threads, tables: {spans}}} = page;
		if (!threads.processes.length) return;
		const hasNewRange = memory.hasChanged("timeline range", [`${page.scope.range}`]);
		this.showControls();
		if (memory.hasChanged("timeline order", [page.showsPath])) {
			rows.list();
			list.fill(rows.all.length, -1, 0);
		} else if (hasNewRange) {
			this.relist();
		} else {
			list.draw();
		}
		const thread = moment?.stretch.thread ?? (span === null ? undefined : threads.byOwner[spans.owner[span]]);
		if (memory.hasChanged("timeline owner", [choices.pid, choices.tid]) && (choices.pid || choices.tid)) this.revealChosen();
		if (memory.hasChanged("timeline moment", [choices.at, choices.span]) && thread) this.reveal(thread, span);
	}
}
