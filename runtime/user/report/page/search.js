// SPDX-License-Identifier: GPL-2.0-or-later
// Search: what matches among the functions, the spans, the marks and the threads, and the box that jumps from one to the next.

/**
 * @typedef {object} Matches
 * @property {(text: string) => boolean} test
 * @property {Uint8Array} functions a flag for each function
 * @property {Uint8Array} paths a flag for each path that has such a function, or whose reason for waiting matches
 * @property {Uint8Array} texts a flag for each text, which may be the label of a span or a mark
 */

/** @param {Report} report @param {string} query @param {boolean} withReasons @returns {Matches | null} */
function findMatches({stacks, catalogue}, query, withReasons) {
	const wanted = query.trim().toLowerCase(), {funcs, starts} = stacks;
	if (!wanted) return null;
	const test = (/** @type {string} */ text) => text.toLowerCase().includes(wanted);
	const functions = Uint8Array.from(stacks.functions, ({name}, func) => Number(func !== EVERYTHING && test(name)));
	const paths = new Uint8Array(starts.length - 1).map((_, path) => {
		for (let at = starts[path] + 1; at < starts[path + 1]; at++) if (functions[funcs[at]]) return 1;
		return Number(withReasons && test(stacks.reasonFor(path)));
	});
	return {test, functions, paths, texts: Uint8Array.from(catalogue.texts, text => Number(test(text)))};
}

/** @param {Matches} matches @param {FunctionWeight} row */
function rowMatches({functions, test}, {func, reasons}) {
	return Boolean(functions[func] || (reasons && [...reasons.keys()].some(test)));
}

/** @param {Matches} matches @param {Entries} entries */
function sumMatched({paths, functions}, {path, group, weight, before}) {
	return runningSums(weight.map((each, entry) => paths[path[entry]] || functions[group[entry]] ? each + before[entry] : 0));
}

class SearchBox {
	/** @param {Page} page */
	constructor(page) {
		this.page = page;
		this.box = /** @type {HTMLInputElement} */ (element("search"));
		/** @type {(() => void)[]} Each goes to one match. */
		this.jumps = [];
		this.position = -1;
		this.share = "";
		this.box.oninput = () => page.choose({search: this.box.value}, {replaces: Boolean(page.choices.search)});
		this.box.onkeydown = event => dispatchKey(event, {
			"Enter": () => this.jump(1), "Shift+Enter": () => this.jump(-1), "Escape": () => page.choose({search: ""}),
		});
		element("next-match").onclick = () => this.jump(1);
		element("previous-match").onclick = () => this.jump(-1);
	}

	/** @param {number} step */
	jump(step) {
		const {length} = this.jumps;
		if (!length) return;
		this.position = this.position < 0 && step < 0 ? length - 1 : (this.position + step + length) % length;
		this.jumps[this.position]();
		this.showCount();
	}

	/**
	 * The heaviest functions come first, and then what is on the timeline, in the range.
	 * @param {Matches} matches
	 */
	findJumps(matches) {
		const {page} = this, {scope, report: {threads, tables: {spans, marks, owners}}} = page;
		const [from, to] = scope.shownRange;
		const functions = [...scope.functions.values()].filter(row => rowMatches(matches, row)).sort((a, b) => sizeOf(b.total) - sizeOf(a.total));
		const groups = scope.view === "merged" || scope.zoomed.depth ? [] : scope.whole.children.map(({func}) => func).filter(func => matches.functions[func]);
		const jumps = functions.map(({func}) => () => page.chooseFunction(func, {replaces: true}));
		for (const group of groups) jumps.push(() => page.pointAt(scope.top.findHeaviest(group)));
		for (let span = 0; span < spans.rows; span++) {
			const owner = spans.owner[span], isInRange = spans.start[span] <= to && spans.start[span] + spans.length[span] >= from;
			if (matches.texts[spans.label[span]] && isInRange && scope.includes(owners.pid[owner], owners.tid[owner]))
				jumps.push(() => page.chooseSpan(span, {replaces: true}));
		}
		for (let mark = 0; mark < marks.rows; mark++) {
			const thread = threads.byOwner[marks.owner[mark]], time = marks.start[mark];
			if (matches.texts[marks.label[mark]] && thread && time >= from && time <= to)
				jumps.push(() => page.chooseMoment(thread, time, {replaces: true}));
		}
		for (const thread of threads.all)
			if (matches.test(thread.name) && threads.existsIn(thread, [from, to])) jumps.push(() => page.timeline.reveal(thread));
		return jumps;
	}

	showCount() {
		const count = WHOLE_NUMBER.format(this.jumps.length);
		element("matched").textContent = !this.page.scope.matches ? "" : !this.jumps.length ? "No match"
			: `${this.position < 0 ? `${count} found` : `${this.position + 1} of ${count}`}${this.share}`;
	}

	render() {
		const {scope: {matches, matchedSums, zoomed, range}, choices, report: {memory}} = this.page;
		if (this.box.value !== choices.search) this.box.value = choices.search;
		element("page").classList.toggle("is-searching", Boolean(matches));
		if (!memory.hasChanged("search box", [matches, zoomed, `${range}`])) return;
		const size = matchedSums ? zoomed.sumOf(matchedSums) : 0;
		this.share = size ? `, in ${percentText(size, zoomed.size)}` : "";
		this.jumps = matches ? this.findJumps(matches) : [];
		this.position = -1;
		element("next-match").hidden = element("previous-match").hidden = !this.jumps.length;
		this.showCount();
	}
}
