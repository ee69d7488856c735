// SPDX-License-Identifier: GPL-2.0-or-later
// Works out what the panes show from what the reader has chosen. Every figure comes from here, so no pane can go stale.
//
//     profile --range, thread, waits--> entries --> top-down tree --zoom--> inverted tree --zoom--> path weights --> functions

const GROUPINGS = ["process", "pid", "thread", "tid"];

/** Keeps the latest result of each step for as long as what it was made from is the same. */
class Memory {
	constructor() {
		/** @type {Map<string, {inputs: unknown[], result: unknown}>} */
		this.kept = new Map();
	}

	/** @template T @param {string} step @param {unknown[]} inputs @param {() => T} work @returns {T} */
	get(step, inputs, work) {
		const kept = this.kept.get(step);
		if (kept?.inputs.every((input, i) => input === inputs[i])) return /** @type {T} */ (kept.result);
		const result = work();
		this.kept.set(step, {inputs, result});
		return result;
	}

	/**
	 * Whether the inputs differ from those of the last call for that step.
	 * @param {string} step
	 * @param {unknown[]} inputs
	 */
	hasChanged(step, inputs) {
		let hasChanged = false;
		this.get(step, inputs, () => hasChanged = true);
		return hasChanged;
	}
}

/** @typedef {Data & {stacks: Stacks, threads: Threads, memory: Memory}} Report */

class Scope {
	/** @param {Report} report @param {Choices} choices */
	constructor(report, choices) {
		const {stacks, memory} = report;
		this.report = report;
		/** @type {string[]} What the reader must know in order not to be misled. */
		this.notices = [];
		this.compares = Boolean(report.catalogue.comparison);
		this.profile = this.findProfile(choices.profile);
		this.traits = memory.get("traits", [this.profile], () => traitsOf(this.profile, stacks));
		this.range = this.findRange(choices);
		this.shownRange = this.range ?? report.threads.whole;
		this.pid = this.findId(choices.pid);
		this.tid = this.findId(choices.tid);
		this.namesThreads = this.pid !== null || this.tid !== null;
		this.grouping = this.compares ? 0 : GROUPINGS.includes(choices.by) ? GROUPINGS.indexOf(choices.by) : this.profile.grouping;
		/** @type {Filter["waits"]} */
		this.waits = !this.traits.hasBothWaits ? "all" : choices.waits === "idle" || choices.waits === "all" ? choices.waits : "held";

		const {profile, range, grouping, waits} = this;
		const index = memory.get("index", [profile, grouping], () => new EntryIndex(stacks, profile, grouping));
		this.entries = memory.get("entries", [index, waits, choices.pid, choices.tid, profile.hasTimes && `${range}`],
			() => new Entries(index, {range, waits, owners: this.chosenOwners()}, this.compares));
		this.whole = memory.get("top-down", [this.entries], () => CallTree.topDown(stacks, this.entries));
		this.topDownZoom = this.follow(this.whole, choices.zoom);
		/** The frame that is zoomed into. Its stacks are those that every pane counts. */
		this.zoomed = choices.view !== "inverted" ? this.topDownZoom
			: this.follow(memory.get("inverted", [this.topDownZoom], () => CallTree.inverted(this.topDownZoom, profile)), choices.up);
		this.paths = memory.get("paths", [this.zoomed], () => new PathWeights(this.zoomed, profile));
		this.functions = memory.get("functions", [this.paths], () => this.paths.byFunction(this.traits.isOfWaits));
		this.format = new WeightFormat(profile.unit, this.zoomed.weight, this.compares);

		this.chosen = stacks.byKey.get(choices.function) ?? null;
		if (choices.function && this.chosen === null) this.notices.push(`This report has no function “${choices.function}”.`);
		/** @type {"top-down" | "inverted" | "merged"} */
		this.view = choices.view === "inverted" ? "inverted" : choices.view === "merged" ? "merged" : "top-down";
		/** The function in the middle of the merged view. Until one is chosen, it is the one with most self weight. */
		this.centre = this.chosen ?? (this.view === "merged" ? this.heaviestFunction(({self}) => sizeOf(self)) : EVERYTHING);
		const matches = this.matches = memory.get("matches", [choices.search.trim(), index], () => findMatches(report, choices.search, this.traits.isOfWaits));
		/** The running sums of the sizes of the entries that have a match. */
		this.matchedSums = memory.get("matched", [matches, this.entries], () => matches && sumMatched(matches, this.entries));
		this.noteLimits();
	}

	/** @param {string} name */
	findProfile(name) {
		const {profiles} = this.report, named = profiles.find(profile => profile.name === name);
		if (name && !named) this.notices.push(`This report has no profile “${name}”.`);
		return named ?? profiles[0];
	}

	/** @param {Choices} choices @returns {TimeRange | null} */
	findRange({from, to}) {
		if (!from && !to) return null;
		const {whole, processes} = this.report.threads;
		const [start, end] = [from, to].map((text, i) => text ? clamp(Math.round(Number(text) * 1e9), ...whole) : whole[i]);
		if (processes.length && start < end) return [start, end];
		this.notices.push(`This report has no range from ${from || "its start"} to ${to || "its end"}, so it shows the whole run.`);
		return null;
	}

	/** @param {string} text */
	findId(text) {
		if (/^\d+$/.test(text) && !this.compares) return Number(text);
		if (text) this.notices.push(`This report has no process or thread “${text}”, so it shows them all.`);
		return null;
	}

	/** @param {number} pid @param {number} tid */
	includes(pid, tid) {
		return (this.pid === null || pid === this.pid) && (this.tid === null || tid === this.tid);
	}

	chosenOwners() {
		const {pid, tid} = this.report.tables.owners;
		return this.namesThreads ? Uint8Array.from(pid, (each, owner) => Number(this.includes(each, tid[owner]))) : null;
	}

	/** @param {CallNode} root @param {string[]} keys */
	follow(root, keys) {
		const node = root.descend(keys.map(key => this.report.stacks.byKey.get(key) ?? PATH_ENDS));
		if (node.depth < keys.length && root.size)
			this.notices.push(`The zoom led to “${keys[keys.length - 1]}”, which has no weight here, so it stops short.`);
		return node;
	}

	/**
	 * The function that is heaviest by that measure, or EVERYTHING if none has any weight.
	 * @param {(row: FunctionWeight) => number} measure
	 */
	heaviestFunction(measure) {
		let heaviest = EVERYTHING, most = 0;
		for (const row of this.functions.values()) if (measure(row) > most) [heaviest, most] = [row.func, measure(row)];
		return heaviest;
	}

	/** Whether the chosen threads are on the timeline, but in none of its profiles. */
	get isUncovered() {
		const chosen = this.namesThreads ? [...this.report.threads.byNumber.values()].filter(({pid, tid}) => this.includes(pid, tid)) : [];
		return chosen.length > 0 && !chosen.some(({isCovered}) => isCovered);
	}

	noteLimits() {
		const {profile, report: {profiles, memory, threads: {whole}, tables: {spans}, catalogue: {facts, timeline}}} = this;
		const timed = profiles.filter(each => each.hasTimes).map(({name}) => `“${name}”`);
		const isNarrowed = timeline && facts.some(fact => /^narrowed=(\d|process |pid |tid )/.test(fact));
		const strays = memory.get("stray spans", [], () => spans.start.filter((start, span) => start > whole[1] || start + spans.length[span] < whole[0]).length);
		if (!profile.hasTimes && this.range)
			this.notices.push(`The script summed “${profile.name}” without times, so this is the whole run. A range narrows ${timed.join(", ")}.`);
		if (profile.isScripts && isNarrowed)
			this.notices.push(`The script made “${profile.name}” itself, so the options of spile-report did not narrow it.`);
		else if (strays && !isNarrowed)
			this.notices.push(`The timeline lacks ${countText(strays, "spans")} from outside the recording. A span's times must be those of ktime_get_ns().`);
		if (profile.scale !== 1)
			this.notices.push(`The weights before are multiplied by ${profile.scale.toPrecision(4)}, so they are not as recorded.`);
		if (this.isUncovered && profile.role !== "steps") this.notices.push(this.report.threads.uncoveredText);
		if (this.traits.hasUnknownOwners && this.namesThreads)
			this.notices.push("Weights whose thread is not known are left out.");
	}

	/**
	 * The root of the centre's callers or of its callees.
	 * @param {number} direction
	 */
	around(direction) {
		return this.report.memory.get(`around ${direction}`, [this.zoomed, this.centre],
			() => CallTree.around(this.zoomed, this.centre, direction));
	}

	/** The node at which the call tree starts, and that is as wide as the graph. */
	get top() {
		return this.view === "merged" ? this.around(INWARD) : this.zoomed;
	}

	/** Why there is nothing to draw. */
	get emptyText() {
		const {profile, entries, range} = this;
		if (!profile.weights.rows) return `Nothing was recorded in “${profile.name}”.`;
		const where = (range && profile.hasTimes ? ` from ${rangeText(range)}` : "") +
			(this.tid !== null ? ` in thread ${this.tid}` : this.pid !== null ? ` in process ${this.pid}` : "");
		if (this.zoomed.size) return `“${this.report.stacks.functions[this.centre].name}” has no weight${where || " here"}.`;
		if (this.isUncovered) return `“${profile.name}” does not tell what happened${where}.`;
		if (!entries.otherWaits) return `“${profile.name}” has no weight${where}. The rest of the run has some.`;
		const [shown, other] = this.waits === "held" ? ["held up", "idle"] : ["idle", "held up"];
		return `No thread was ${shown}${where}. Threads were ${other} for ${valueText(entries.otherWaits, profile.unit)}: see the menu of waits.`;
	}
}

/** @param {Profile} profile @param {Stacks} stacks */
function traitsOf({weights, unit, chargesCallers, role}, {tables: {paths, owners}}) {
	return {
		hasBothWaits: weights.isIdle.includes(0) && weights.isIdle.includes(1),
		hasUnknownOwners: weights.owner.some(owner => !owners.tid[owner]),
		isOfWaits: NANOSECONDS_IN.has(unit) && (chargesCallers || role === "steps" || weights.path.some(path => paths.isBlocked[path])),
	};
}
