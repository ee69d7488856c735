// SPDX-License-Identifier: GPL-2.0-or-later
// The strip above the timeline's rows. It always has the whole run, with its use of the CPUs and the range that is chosen.

const OVERVIEW_HEIGHT = 34;

class TimelineOverview {
	/** @param {Page} page */
	constructor(page) {
		this.page = page;
		this.canvas = /** @type {HTMLCanvasElement} */ (element("overview"));
		this.scale = new TimeScale(page.report.threads.whole, 1);
		/** @type {Float32Array} */
		this.chosenUse = new Float32Array(0);
		this.canvas.onmouseleave = hideTip;
		this.canvas.onmousemove = event => showTip(event.clientX, event.clientY, event.buttons ? [] : this.describe(event.offsetX));
	}

	get hasCpuUse() {
		const {threads, tables} = this.page.report;
		return Boolean(tables.runs.rows || threads.samples?.rows);
	}

	/** @param {number} x */
	describe(x) {
		const {scale} = this, use = this.chosenUse[clamp(Math.floor(x), 0, scale.width - 1)];
		return [momentText(scale.time(x), 1 / scale.pixelsPerTime), this.hasCpuUse ? `${use.toFixed(2)} CPUs busy` : ""];
	}

	/**
	 * Where nothing tells of the CPUs, this counts the threads that are in a span.
	 * @param {(thread: Thread) => boolean} isCounted
	 */
	useBy(isCounted) {
		const {scale} = this, {threads, tables: {spans}} = this.page.report;
		const counted = threads.all.filter(isCounted);
		const columns = cpuUse(threads, counted, scale);
		for (const span of this.hasCpuUse ? [] : counted.flatMap(({lanes}) => lanes[0] ?? []))
			scale.cover(columns, spans.start[span], spans.start[span] + spans.length[span]);
		return columns;
	}

	/** @param {number} width */
	draw(width) {
		const {page} = this, {scope, choices, palette, report: {threads, memory, catalogue: {timeline}}} = page;
		const scale = this.scale = memory.get("overview scale", [width], () => new TimeScale(threads.whole, width));
		const all = memory.get("all use", [scale], () => this.useBy(({isCovered}) => isCovered || Boolean(timeline?.hasEveryThread)));
		this.chosenUse = memory.get("chosen use", [scale, choices.pid, choices.tid],
			() => this.useBy(({pid, tid, isCovered}) => scope.namesThreads ? scope.includes(pid, tid) : isCovered));
		const most = Math.max(busiestColumn(all), busiestColumn(this.chosenUse)), pen = prepareCanvas(this.canvas, width, OVERVIEW_HEIGHT);
		drawBars(pen, all, OVERVIEW_HEIGHT, (OVERVIEW_HEIGHT - 2) / most, palette.line);
		drawBars(pen, this.chosenUse, OVERVIEW_HEIGHT, (OVERVIEW_HEIGHT - 2) / most, palette.states.running);
		drawMarksAndLosses(pen, page, scale, OVERVIEW_HEIGHT);
		element("overview-label").replaceChildren(this.hasCpuUse ? "CPU use" : "In a span",
			make("small", "", `0 to ${countText(most, this.hasCpuUse ? "CPUs" : "threads")}`));
		if (!scope.range) return;
		const [x, chosenWidth] = scale.extent(...scope.range, 2);
		Object.assign(pen, {globalAlpha: 0.65, fillStyle: palette.paper, strokeStyle: palette.accent, lineWidth: 2});
		pen.fillRect(0, 0, x, OVERVIEW_HEIGHT);
		pen.fillRect(x + chosenWidth, 0, width, OVERVIEW_HEIGHT);
		pen.globalAlpha = 1;
		pen.strokeRect(x, 1, chosenWidth, OVERVIEW_HEIGHT - 2);
	}
}
