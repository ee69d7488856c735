// SPDX-License-Identifier: GPL-2.0-or-later
// The timeline's model: processes, their threads, and what a thread was doing at any moment. ../../timeline/timeline.h explains
// runs and waits. Each thread's rows of a table lie together in the order of time, so a thread keeps only their bounds.

/** @typedef {[from: number, to: number]} Rows */
/** @typedef {"running" | "runnable" | "blocked" | "idle" | "held" | "unknown"} ThreadState */
/**
 * @typedef {object} Thread
 * @property {number} number
 * @property {number} pid
 * @property {number} tid
 * @property {string} name
 * @property {string} processName
 * @property {string} command
 * @property {boolean} isCovered whether the profiles have its weights
 * @property {Rows} runs
 * @property {Rows} waits
 * @property {Rows} samples
 * @property {Rows} steps
 * @property {number[][]} lanes its spans, with one lane for each depth at which they overlap
 */
/** @typedef {{pid: number, name: string, threads: Thread[], isCovered: boolean, start: number, cpuTime: number}} Process */
/** @typedef {{thread: Thread, state: ThreadState, start: number, end: number, row: number}} Stretch `row` is a run or a wait */

/** @type {Record<ThreadState, string>} */
const STATE_NAMES = {
	running: "Running", runnable: "Waiting for a CPU", blocked: "Blocked", idle: "Blocked, idle", held: "Held by Spile", unknown: "Not known",
};

/**
 * The first of the rows that ends after that time.
 * @param {Intervals} table
 * @param {Rows} rows
 * @param {number} time
 */
function firstEndingAfter({start, length}, [low, high], time) {
	while (low < high) {
		const middle = (low + high) >>> 1;
		if (start[middle] + length[middle] > time) high = middle;
		else low = middle + 1;
	}
	return low;
}

/** @param {Intervals} table @param {Rows} rows @param {TimeRange} range @returns {Rows} */
function rowsWithin(table, rows, [from, to]) {
	const first = firstEndingAfter(table, rows, from - 1);
	let end = firstEndingAfter(table, rows, to);
	if (end < rows[1] && table.start[end] <= to) end++;
	return [first, end];
}

/** @param {Thread} thread */
function threadLabel({name, tid}) {
	return `${name} (${tid})`;
}

class Threads {
	/** @param {Data} data @param {Stacks} stacks */
	constructor({catalogue, tables, profiles}, stacks) {
		this.tables = tables;
		this.texts = catalogue.texts;
		this.samples = profiles.find(({role}) => role === "samples")?.weights;
		this.steps = profiles.find(({role}) => role === "steps")?.weights;
		this.sampleLength = 1e9 / Math.max(catalogue.timeline?.sampleRate ?? 0, 1);
		this.hasEveryThread = catalogue.timeline?.hasEveryThread ?? true;
		this.uncoveredText = this.hasEveryThread ? "The run did not trace this thread, so it has its states but no weights or stacks."
			: "This report is about other threads, so it has this one's states but not its weights or samples.";
		/** @type {Map<number, Thread>} */
		this.byNumber = new Map();
		/** @type {(Thread | undefined)[]} */
		this.byOwner = Array.from(tables.owners.thread, (number, owner) => number < 0 ? undefined : this.name(number, owner));
		this.noteRows("runs", tables.runs);
		this.noteRows("waits", tables.waits);
		this.noteRows("samples", this.samples);
		this.noteRows("steps", this.steps);
		this.placeSpans(stacks);
		this.processes = this.findProcesses();
		/** Those that have a row, in the order of their processes. */
		this.all = this.processes.flatMap(process => process.threads);

		const {spans} = tables, {timeline} = catalogue;
		/** @type {TimeRange} */
		this.whole = timeline ? [timeline.since, Math.max(timeline.until, timeline.since + 1)]
			: [0, spans.start.reduce((last, start, span) => Math.max(last, start + spans.length[span]), 1)];
	}

	/**
	 * A thread goes by the names of its latest owner.
	 * @param {number} number
	 * @param {number} owner
	 */
	name(number, owner) {
		const {texts} = this, {pid, tid, name, process, command, isCovered} = this.tables.owners;
		/** @type {Thread} */
		const thread = this.byNumber.get(number) ?? {number, pid: 0, tid: 0, name: "", processName: "", command: "", isCovered: false,
			runs: [0, 0], waits: [0, 0], samples: [0, 0], steps: [0, 0], lanes: []};
		Object.assign(thread, {pid: pid[owner], tid: tid[owner], name: texts[name[owner]], processName: texts[process[owner]],
			command: texts[command[owner]], isCovered: thread.isCovered || Boolean(isCovered[owner])});
		this.byNumber.set(number, thread);
		return thread;
	}

	/** @param {"runs" | "waits" | "samples" | "steps"} field @param {Table<"owner">} [table] */
	noteRows(field, table) {
		for (let from = 0, to = 0; table && from < table.rows; from = to) {
			const thread = this.byOwner[table.owner[from]];
			while (to < table.rows && this.byOwner[table.owner[to]] === thread) to++;
			if (thread) thread[field] = [from, to];
		}
	}

	/**
	 * A span's owner is known only by its ids. One that is not on the timeline gets a thread here.
	 * @param {Stacks} stacks
	 */
	placeSpans(stacks) {
		const {spans, owners} = this.tables;
		const byIds = new Map([...this.byNumber.values()].map(thread => [`${thread.pid}/${thread.tid}`, thread]));
		const order = Array.from(spans.start.keys()).sort((a, b) => spans.start[a] - spans.start[b] || spans.length[b] - spans.length[a]);
		for (const span of order) {
			const owner = spans.owner[span], ids = `${owners.pid[owner]}/${owners.tid[owner]}`;
			const thread = this.byOwner[owner] ??= byIds.get(ids) ?? this.name(owners.rows + owner, owner);
			byIds.set(ids, thread);
			thread.processName ||= this.texts[stacks.processOf(spans.path[span])];
			thread.name ||= thread.processName;
			const free = thread.lanes.find(lane => spans.start[lane[lane.length - 1]] + spans.length[lane[lane.length - 1]] <= spans.start[span]);
			if (free) free.push(span);
			else thread.lanes.push([span]);
		}
	}

	/**
	 * When the thread first ran, and for how long in all.
	 * @param {Thread} thread
	 * @returns {[number, number]}
	 */
	activityOf({runs, samples, lanes}) {
		const {start, length} = this.tables.runs;
		if (runs[0] < runs[1]) return [start[runs[0]], length.subarray(...runs).reduce((sum, each) => sum + each)];
		if (this.samples && samples[0] < samples[1]) return [this.samples.start[samples[0]], (samples[1] - samples[0]) * this.sampleLength];
		return [lanes.length ? this.tables.spans.start[lanes[0][0]] : Infinity, 0];
	}

	/** Those that were there from the start come first, the busiest on top, and the others follow in the order of their births. */
	findProcesses() {
		const {waits} = this.tables;
		/** @type {Map<number, Process>} */
		const byPid = new Map();
		for (const thread of this.byNumber.values()) {
			const [first, cpuTime] = this.activityOf(thread), hasWaits = thread.waits[0] < thread.waits[1];
			if (first === Infinity && !hasWaits && thread.steps[0] === thread.steps[1]) continue;
			const process = byPid.get(thread.pid) ??
				{pid: thread.pid, name: thread.processName, threads: [], isCovered: false, start: Infinity, cpuTime: 0};
			byPid.set(thread.pid, process);
			process.threads.push(thread);
			if (thread.tid === thread.pid) process.name = thread.processName;
			process.isCovered ||= thread.isCovered;
			process.cpuTime += cpuTime;
			if (first < Infinity) process.start = Math.min(process.start, first, hasWaits ? waits.start[thread.waits[0]] : first);
		}
		for (const {threads} of byPid.values()) threads.sort((a, b) => Number(b.tid === b.pid) - Number(a.tid === a.pid) || a.tid - b.tid);
		return [...byPid.values()].sort((a, b) => a.start - b.start || b.cpuTime - a.cpuTime || a.pid - b.pid);
	}

	/** @param {Thread} thread @param {TimeRange} range */
	existsIn(thread, [from, to]) {
		const {runs, waits, spans} = this.tables;
		/** @type {[Intervals | undefined, number, number][]} */
		const bounds = [[runs, ...thread.runs], [waits, ...thread.waits], [this.samples, ...thread.samples], [this.steps, ...thread.steps]];
		for (const lane of thread.lanes) bounds.push([spans, lane[0], lane[0] + 1], [spans, lane[lane.length - 1], lane[lane.length - 1] + 1]);
		return bounds.some(([table, first, end]) => table && first < end && table.start[first] <= to) &&
			bounds.some(([table, first, end]) => table && first < end && table.start[end - 1] + table.length[end - 1] >= from);
	}

	/**
	 * The state of a wait until its wake-up.
	 * @param {number} wait
	 * @returns {ThreadState}
	 */
	blockedState(wait) {
		const {cause, isIdle} = this.tables.waits;
		return isIdle[wait] ? "idle" : this.texts[cause[wait]] === "spile" ? "held" : "blocked";
	}

	/** @param {Thread} thread @param {number} time @returns {Stretch} */
	stretchAt(thread, time) {
		const {runs, waits} = this.tables;
		const run = firstEndingAfter(runs, thread.runs, time), wait = firstEndingAfter(waits, thread.waits, time);
		const nextRun = run < thread.runs[1] ? runs.start[run] : Infinity, nextWait = wait < thread.waits[1] ? waits.start[wait] : Infinity;
		if (nextRun <= time) return {thread, state: "running", start: nextRun, end: nextRun + runs.length[run], row: run};
		if (nextWait <= time) {
			const woken = nextWait + waits.blocked[wait];
			return time < woken ? {thread, state: this.blockedState(wait), start: nextWait, end: woken, row: wait}
				: {thread, state: "runnable", start: woken, end: nextWait + waits.length[wait], row: wait};
		}
		const start = Math.max(run > thread.runs[0] ? runs.start[run - 1] + runs.length[run - 1] : this.whole[0],
			wait > thread.waits[0] ? waits.start[wait - 1] + waits.length[wait - 1] : this.whole[0]);
		return {thread, state: "unknown", start, end: Math.min(nextRun, nextWait, this.whole[1]), row: -1};
	}

	/**
	 * Who ended the stretch's wait, and when.
	 * @param {Stretch} stretch
	 */
	wakeUpOf({state, row}) {
		const {waits} = this.tables;
		const waker = state === "running" || state === "unknown" ? undefined : this.byOwner[waits.waker[row]];
		return waker && {waker, time: waits.start[row] + waits.blocked[row]};
	}

	/**
	 * The sample of that stretch that is nearest to the time, or -1.
	 * @param {Stretch} stretch
	 * @param {number} time
	 */
	sampleNear({thread, start, end}, time) {
		const {samples} = this;
		if (!samples) return -1;
		const next = firstEndingAfter(samples, thread.samples, time);
		const near = [next - 1, next].filter(row =>
			row >= thread.samples[0] && row < thread.samples[1] && samples.start[row] >= start && samples.start[row] <= end);
		return near.sort((a, b) => Math.abs(samples.start[a] - time) - Math.abs(samples.start[b] - time))[0] ?? -1;
	}
}
