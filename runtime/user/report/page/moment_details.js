// SPDX-License-Identifier: GPL-2.0-or-later
// What the pane of details says about a moment of a thread, or about a span.

/**
 * The keys are those of wait_cause_name().
 * @type {Map<string, string>}
 */
const WAIT_ENDINGS = new Map([
	["timer", "a timer"], ["disk", "a disk"], ["network", "a packet"], ["device", "a device"], ["interrupt", "an interrupt"],
	["spile", "Spile, once it had read a new file"], ["thread", "a thread that this report leaves out"],
	["fork", "a thread that this report leaves out"],
]);

/**
 * The innermost frame comes first, and the scheduler's own are left out. Each frame leads to its function in the stack's own profile.
 * @param {Page} page
 * @param {number} path
 * @param {string} title
 * @param {{profile: Profile | undefined, thread: Thread, waits?: string}} home
 */
function stackSection(page, path, title, {profile, thread, waits = page.choices.waits}) {
	const {stacks} = page.report, start = stacks.starts[path];
	let end = stacks.starts[path + 1];
	while (end > start + 2 && stacks.functions[stacks.funcs[end - 1]].kind === "kernel" && SCHEDULER.test(stacks.functions[stacks.funcs[end - 1]].name)) end--;
	const owner = page.scope.includes(thread.pid, thread.tid) ? {} : {pid: "", tid: ""};
	const choose = (/** @type {number} */ func) =>
		page.choose({...page.functionChoices(func), ...owner, profile: profile?.name ?? "", waits, zoom: [], up: []}, {target: "find"});
	return detailsSection("stack", title, Array.from({length: end - start - 1}, (_, i) => {
		const func = stacks.funcs[end - 1 - i], line = stacks.lineText(stacks.locations[end - 1 - i]);
		return makeButton("row", () => choose(func), nameCell(stacks.functions[func], line || undefined));
	}));
}

/** @param {Thread} thread @param {TimeRange} range */
function placeRows(thread, range) {
	return [
		factRow("Thread", threadLabel(thread)),
		...thread.tid !== thread.pid ? [factRow("Process", `${thread.processName} (${thread.pid})`)] : [],
		...thread.command ? [Object.assign(factRow("Command", thread.command), {className: "fact cut", title: thread.command})] : [],
		factRow("Time", rangeText(range)),
	];
}

/** @param {Page} page @param {Stretch} stretch */
function waitDetails(page, stretch) {
	const {stacks, threads, profiles, tables: {waits}, catalogue: {texts}} = page.report, {row, thread} = stretch;
	const cause = texts[waits.cause[row]], device = texts[waits.device[row]], path = waits.path[row], wakeUp = threads.wakeUpOf(stretch);
	const ending = wakeUp ? makeButton("link", () => page.goToWaker(), threadLabel(wakeUp.waker))
		: `${WAIT_ENDINGS.get(cause) ?? (waits.hasNoEnd[row] ? "nothing, while it was recorded" : "not known")}${device && `: ${device}`}`;
	const home = {profile: profiles.find(({role}) => role === "waits"), thread, waits: waits.isIdle[row] ? "idle" : ""};
	const reason = path < 0 || !waits.blocked[row] ? "" : stacks.reasonFor(path);
	return [
		...reason ? [factRow(stretch.state === "runnable" ? "After" : "In", reason)] : [],
		cause === "preemption" ? factRow("After", "being preempted") : Object.assign(factRow(cause === "fork" ? "Forked by" : "Woken by", ending), {id: "waker"}),
		...waits.beganUnseen[row] ? [make("p", "", "The wait began before the recording.")] : [],
		path >= 0 ? stackSection(page, path, "Stack", home) : make("p", "", cause === "fork" ? "The thread had not yet run."
			: thread.isCovered ? "No stack was recorded." : threads.uncoveredText),
	];
}

/** @param {Page} page @param {Moment} moment */
function runDetails(page, {stretch, time, woken}) {
	const {threads, profiles, tables: {runs, waits, marks}, catalogue: {texts}} = page.report, {samples} = threads, {thread} = stretch;
	const sample = threads.sampleNear(stretch, time), isRunning = stretch.state === "running";
	const home = {profile: profiles.find(({role}) => role === "samples"), thread};
	const earlier = threads.stretchAt(thread, stretch.start - 1);
	const wait = earlier.state === "runnable" && waits.blocked[earlier.row] ? threads.stretchAt(thread, earlier.start - 1) : earlier;
	const markNames = Array.from({length: marks.rows}, (_, mark) => mark).filter(mark =>
		threads.byOwner[marks.owner[mark]] === thread && marks.start[mark] >= stretch.start && marks.start[mark] <= stretch.end);
	return [
		...isRunning ? [factRow("CPU", String(runs.cpu[stretch.row]))] : [],
		...markNames.slice(0, MOST_NEIGHBOURS).map(mark => factRow("Mark", texts[marks.label[mark]])),
		...woken ? [factRow("Woke", makeButton("link", () => page.chooseMoment(woken, time - 1), threadLabel(woken)))] : [],
		...isRunning && wait.state !== "running" && wait.state !== "unknown" ? [factRow("Before", makeButton("link",
			() => page.chooseMoment(thread, wait.end - 1), `${STATE_NAMES[wait.state]} for ${durationText(wait.end - wait.start)}`))] : [],
		samples && sample >= 0 ? stackSection(page, samples.path[sample], `Stack of the sample at ${momentText(samples.start[sample], 1e3)}`, home)
			: make("p", "", !isRunning ? "The thread did not exist then, or its events were not recorded."
				: thread.isCovered ? "No sample fell in this run." : threads.uncoveredText),
	];
}

/** @param {Page} page @param {TimeRange} range */
function narrowingButton(page, range) {
	return make("p", "", makeButton("", () => page.chooseRange(range), "Narrow to this time"));
}

/** @param {Page} page @param {Moment} moment */
function momentDetails(page, moment) {
	const {stretch} = moment, {state, start, end, thread} = stretch;
	const rows = state === "running" || state === "unknown" ? runDetails(page, moment) : waitDetails(page, stretch);
	return [make("h2", "", `${STATE_NAMES[state]} for ${durationText(end - start)}`), ...placeRows(thread, [start, end]),
		...rows.slice(0, -1), narrowingButton(page, [start, end]), ...rows.slice(-1)];
}

/** @param {Page} page @param {number} span */
function spanDetails(page, span) {
	const {threads, profiles, tables: {spans}, catalogue: {texts}} = page.report, thread = /** @type {Thread} */ (threads.byOwner[spans.owner[span]]);
	/** @type {TimeRange} */
	const range = [spans.start[span], spans.start[span] + spans.length[span]];
	return [
		make("h2", "", texts[spans.label[span]]), factRow("Length", durationText(spans.length[span])), ...placeRows(thread, range),
		...spans.isOutline[span] ? [make("p", "", "Spans can overlap, so the profile counts this time by its parts, each moment once.")] : [],
		narrowingButton(page, range),
		stackSection(page, spans.path[span], "Stack", {profile: profiles.find(({name}) => name === "spans"), thread}),
	];
}
