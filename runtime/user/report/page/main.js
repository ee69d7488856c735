// SPDX-License-Identifier: GPL-2.0-or-later
// The page. All that the reader does changes the choices, and then every view draws itself from them:
//
//     an event --> choose() --> the address (address.js) --> the scope (scope.js) --> each view's render()
//
// A view keeps only what is not worth a link, such as its scrolling and its open rows. The scripts share one scope, and page.html
// lists them in order.

/** @typedef {{stretch: Stretch, time: number, woken: Thread | undefined}} Moment `woken` is the thread that led here from its wait */
/** @typedef {{replaces?: boolean}} Step With `replaces`, Back passes over the choices before. */

class Page {
	/** @param {Data} data */
	constructor(data) {
		const stacks = new Stacks(data);
		/** @type {Report} */
		this.report = {...data, stacks, threads: new Threads(data, stacks), memory: new Memory()};
		this.choices = readAddress();
		this.scope = new Scope(this.report, this.choices);
		this.palette = new Palette(this.choices.theme);
		/** @type {CallNode | null} The one frame, of all that a chosen function has, to which the graph and the tree go. */
		this.pointed = null;
		/** Counts the times that a frame was pointed at, so that each view scrolls to it once. */
		this.pointings = 0;
		/** @type {Moment | null} */
		this.moment = null;
		/** @type {number | null} */
		this.span = null;

		this.timeline = new TimelineView(this);
		this.panes = [this.timeline, new GraphView(this), new TreeView(this), new FunctionView(this)];
		this.views = [new Toolbar(this), ...this.panes, new DetailsView(this), new SearchBox(this)];
		for (const bar of document.querySelectorAll(".splitter")) makeSplitter(/** @type {HTMLElement} */ (bar));
		onhashchange = () => this.show(readAddress(), "find");
		onkeydown = event => event.target instanceof HTMLInputElement && event.target.type !== "checkbox" || dispatchKey(event, {
			"/": () => element("search").focus(),
			"Escape": () => this.choose({function: "", at: "", span: "", view: this.scope.view === "merged" ? "" : this.choices.view}),
		});
		PREFERS_DARK.onchange = () => this.show(this.choices);
		showHeader(data.catalogue);
		this.show(this.choices, "find");
	}

	get showsPath() {
		return Boolean(this.choices.path && this.report.threads.steps);
	}

	/** @param {Choices} choices @param {CallNode | "find" | null} [target] the frame to point at, or "find" for the chosen function's heaviest */
	show(choices, target) {
		const {threads, memory, tables} = this.report, [number, time, woken] = choices.at.split("/").map(part => part ? Number(part) : NaN);
		const thread = Number.isFinite(time) ? threads.byNumber.get(number) : undefined, earlier = this.pointed;
		this.choices = choices;
		this.scope = new Scope(this.report, choices);
		this.palette = memory.get("palette", [choices.theme, PREFERS_DARK.matches], () => new Palette(choices.theme));
		this.moment = thread ? {stretch: threads.stretchAt(thread, time), time, woken: threads.byNumber.get(woken)} : null;
		this.span = /^\d+$/.test(choices.span) && Number(choices.span) < tables.spans.rows ? Number(choices.span) : null;

		const {top, chosen} = this.scope, wanted = target ?? (target === undefined && earlier?.func === chosen ? earlier : null);
		if (wanted === "find") {
			this.pointed = chosen === null ? null : top.findHeaviest(chosen);
		} else {
			// A new range has a new tree, in which the same route may lead to the same frame.
			const node = wanted && top.tree.root.descend(wanted.route);
			this.pointed = node && node.depth === wanted.depth && node.func === wanted.func && node.lineage[top.depth] === top ? node : null;
		}
		if (target) this.pointings++;
		for (const view of this.views) view.render();
	}

	/** @param {Partial<Choices>} changes @param {Step & {target?: CallNode | "find"}} step */
	choose(changes, {replaces = false, target} = {}) {
		const choices = {...this.choices, ...changes};
		writeAddress(choices, replaces);
		this.show(choices, target ?? (choices.view === this.choices.view ? undefined : "find"));
	}

	/** @param {CallNode | null} node */
	pointAt(node) {
		this.show(this.choices, node);
	}

	/**
	 * A process is no function, so choosing one lets go of the function.
	 * @param {number} func
	 */
	functionChoices(func) {
		const {key, kind} = this.report.stacks.functions[func];
		return {function: kind === "process" ? "" : key, at: "", span: ""};
	}

	/** @param {number} func @param {Step & {view?: string}} step */
	chooseFunction(func, {replaces, view = this.choices.view} = {}) {
		if (this.report.stacks.functions[func].kind !== "process") this.choose({...this.functionChoices(func), view}, {replaces, target: "find"});
	}

	/**
	 * In the merged view the chosen function is the centre, which stays while its callees are looked at.
	 * @param {CallNode} node
	 * @param {Step} step
	 */
	chooseNode(node, {replaces} = {}) {
		if (this.scope.view === "merged") this.pointAt(node);
		else this.choose(this.functionChoices(node.func), {replaces, target: node});
	}

	/**
	 * In the merged view, the frame's function becomes the centre instead.
	 * @param {CallNode} node
	 */
	zoomInto(node) {
		if (this.scope.view === "merged") this.chooseFunction(node.func);
		else this.choose({...this.functionChoices(node.func), [this.scope.view === "inverted" ? "up" : "zoom"]: routeKeys(node)}, {target: node});
	}

	/**
	 * A range of no length is widened, so that it has something to show.
	 * @param {TimeRange | null} range
	 */
	chooseRange(range) {
		this.choose(rangeChoices(range && [range[0], Math.max(range[1], range[0] + 1)]));
	}

	/**
	 * The choices for a range of that length, moved as little as it must be to lie in the run.
	 * @param {number} start
	 * @param {number} length
	 */
	slidRange(start, length) {
		const [first, last] = this.report.threads.whole, from = clamp(start, first, last - length);
		return rangeChoices(length < last - first ? [from, from + length] : null);
	}

	/** @param {number} start @param {number} length @param {boolean} [replaces] */
	slideRange(start, length, replaces) {
		this.choose(this.slidRange(start, length), {replaces});
	}

	/**
	 * The choices that bring some of that time into the range.
	 * @param {number} start
	 * @param {number} end
	 */
	rangeShowing(start, end) {
		const {range} = this.scope;
		return !range || (end >= range[0] && start <= range[1]) ? {} : this.slidRange(start - (range[1] - range[0]) / 2, range[1] - range[0]);
	}

	/** @param {Thread} thread @param {number} time @param {Step & {woken?: Thread}} step */
	chooseMoment(thread, time, {replaces, woken} = {}) {
		this.choose({at: [thread.number, time, ...woken ? [woken.number] : []].join("/"), span: "", ...this.rangeShowing(time, time)}, {replaces});
	}

	/** @param {number} span @param {Step} step */
	chooseSpan(span, {replaces} = {}) {
		const {start, length} = this.report.tables.spans;
		this.choose({span: String(span), at: "", ...this.rangeShowing(start[span], start[span] + length[span])}, {replaces});
	}

	/** A waker may leave its CPU in the very nanosecond of the wake-up, so the moment before is the one to show. */
	goToWaker() {
		const {threads} = this.report, stretch = this.moment?.stretch, wakeUp = stretch && threads.wakeUpOf(stretch);
		if (!stretch || !wakeUp) return;
		const {waker, time} = wakeUp;
		this.chooseMoment(waker, threads.stretchAt(waker, time).state === "running" ? time : time - 1, {woken: stretch.thread});
	}

	/** Keeps only the choices that narrow nothing. */
	showEverything() {
		const {profile, by, waits, view, sort, path, theme} = this.choices;
		this.choose({...NO_CHOICES, profile, by, waits, view: view === "merged" ? "" : view, sort, path, theme});
		for (const pane of this.panes) pane.scrollToTop();
	}
}

/** The tests and the benchmark wait for this. */
const opened = loadData().then(data => {
	element("opening").hidden = true;
	element("page").hidden = false;
	return new Page(data);
});
opened.catch(error => {
	element("page").hidden = true;
	Object.assign(element("opening"), {hidden: false, textContent: `This report cannot be opened: ${error}`});
});
