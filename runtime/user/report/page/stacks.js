// SPDX-License-Identifier: GPL-2.0-or-later
// The functions and the call paths, each known by its number.
//
// A location is a line of a function. Functions of one name in two images are two functions. A path starts with its process,
// and the reader chooses what stands there: a "group", such as a process's name or a thread's id.

/** @typedef {"program" | "kernel" | "python" | "process" | "note" | "waker"} Kind */
/** @typedef {{name: string, kind: Kind, image: string, source: string, key: string}} Func `key` names it in the address */

const EVERYTHING = 0;
const NO_STACK = 1;
/** In `funcs`, this stands for the group at the start of each path. */
const GROUP = -1;

const SCHEDULER = /^(finish_task_switch|context_switch|(_+|io_|preempt_)?schedule|_+cond_resched|__traceiter_sched)/;
const NOTE_ON_TIMING = /^(blocked before the run|blocked for the whole run|still blocked at the end)(, )?/;
/** The states of the critical path in which the system call is not what held the thread up. */
const STEP_REASONS = new Map([["[cpu]", "no CPU free"], ["[spile]", "held by Spile"], ["[running]", "running"]]);

/**
 * What stands for an owner in each grouping but the first, as in ../grouping.c.
 * @type {((process: string, pid: number, tid: number, name: string) => string)[]}
 */
const GROUP_LABELS = [
	(process, pid) => `${process} (${pid})`,
	(process, _pid, _tid, name) => `${process}/${name}`,
	(process, pid, tid, name) => `${process}/${name} (${pid}/${tid})`,
];

class Stacks {
	/** @param {Data} data */
	constructor({catalogue, tables}) {
		const {paths, frames, locations} = tables;
		this.texts = catalogue.texts;
		this.tables = tables;
		/** @type {Func[]} */
		this.functions = [];
		/** @type {Map<string, number>} */
		this.byIdentity = new Map();
		/** @type {Map<string, number>} */
		this.byKey = new Map();
		/** @type {(string | undefined)[]} */
		this.reasons = new Array(paths.rows);
		this.intern("Everything", "process", "", "");
		this.intern("[no stack]", "note", "", "");

		// Path P has the frames from starts[P] to before starts[P + 1]. One with only a process gains NO_STACK.
		this.starts = new Int32Array(paths.rows + 1);
		for (let path = 0; path < paths.rows; path++) this.starts[path + 1] = this.starts[path] + Math.max(paths.length[path], 2);
		this.funcs = new Int32Array(this.starts[paths.rows]).fill(NO_STACK);
		this.locations = new Int32Array(this.funcs.length).fill(-1);
		const ownFuncs = new Int32Array(locations.rows), wakersFuncs = new Int32Array(locations.rows);
		for (let path = 0, next = 0; path < paths.rows; path++) {
			const start = this.starts[path], earlier = this.starts[path - 1] ?? 0, shared = paths.shared[path];
			this.funcs.copyWithin(start + 1, earlier + 1, earlier + 1 + shared);
			this.locations.copyWithin(start + 1, earlier + 1, earlier + 1 + shared);
			this.funcs[start] = GROUP;
			for (let depth = 1 + shared; depth < paths.length[path]; depth++) {
				const location = frames.location[next++], isWakers = depth > paths.ownLength[path];
				this.locations[start + depth] = location;
				this.funcs[start + depth] = (isWakers ? wakersFuncs : ownFuncs)[location] ||= this.functionAt(location, isWakers);
			}
		}
		this.depths = {func: EVERYTHING, outermost: new Int32Array(paths.rows), innermost: new Int32Array(paths.rows)};
	}

	/**
	 * For each path, the depths of the function's outermost and innermost frames, or 0 if it has none. The next call may overwrite them.
	 * @param {number} func
	 */
	depthsOf(func) {
		const {depths, funcs, starts} = this, {outermost, innermost} = depths;
		if (depths.func === func) return depths;
		depths.func = func;
		outermost.fill(0);
		innermost.fill(0);
		for (let path = 0; path < outermost.length; path++) {
			for (let at = starts[path] + 1, end = starts[path + 1]; at < end; at++) {
				if (funcs[at] !== func) continue;
				outermost[path] ||= at - starts[path];
				innermost[path] = at - starts[path];
			}
		}
		return depths;
	}

	/** @param {string} name @param {Kind} kind @param {string} image @param {string} source */
	intern(name, kind, image, source) {
		const identity = `${kind}\n${image}\n${name}`, known = this.byIdentity.get(identity);
		if (known !== undefined) {
			this.functions[known].source ||= source;
			return known;
		}
		const key = this.byKey.has(name) ? `${name} in ${kind} ${image}` : name;
		this.byIdentity.set(identity, this.functions.length);
		this.byKey.set(key, this.functions.length);
		return this.functions.push({name, kind, image, source, key}) - 1;
	}

	/**
	 * The frames of a waker or a lock's holder did not wait, so they are kept apart from the waiter's.
	 * @param {number} location
	 * @param {boolean} isWakers
	 */
	functionAt(location, isWakers) {
		const {texts} = this, {name, kind, image, source} = this.tables.locations;
		const ownKind = /** @type {Kind} */ (texts[kind[location]]);
		const text = ownKind === "python" ? texts[name[location]].replace(/:\d+\)$/, ")") : texts[name[location]];
		return this.intern(text, isWakers ? "waker" : ownKind, texts[image[location]], texts[source[location]]);
	}

	/**
	 * The number of the text that names the path's process.
	 * @param {number} path
	 */
	processOf(path) {
		return this.tables.paths.process[path];
	}

	/** @param {number} grouping @param {number} process a text @param {number} owner */
	groupOf(grouping, process, owner) {
		const {pid, tid, name} = this.tables.owners, text = this.texts[process];
		const label = !grouping ? text : !tid[owner] ? `${text} (thread not known)`
			: GROUP_LABELS[grouping - 1](text, pid[owner], tid[owner], this.texts[name[owner]]);
		return this.intern(label, "process", "", "");
	}

	/**
	 * The depth of the frame that gets the path's self weight. That is never the process, which would then have one
	 * total in the list and another in the tree.
	 * @param {number} path
	 * @param {Profile} profile
	 */
	chargedDepth(path, profile) {
		const {innermost, caller, isBlocked} = this.tables.paths, start = this.starts[path];
		const chargesCaller = profile.chargesCallers || (isBlocked[path] && NANOSECONDS_IN.has(profile.unit));
		if (!chargesCaller || caller[path]) return (chargesCaller ? caller : innermost)[path] || 1;
		let depth = innermost[path] || 1;
		while (depth > 1 && SCHEDULER.test(this.functions[this.funcs[start + depth]].name)) depth--;
		return depth;
	}

	/**
	 * The system call or the fault in which a blocked path waits, or else its last step before the scheduler.
	 * @param {number} path
	 */
	kernelReason(path) {
		const start = this.starts[path];
		let place = "", isForDisk = false;
		for (let at = start + this.tables.paths.ownLength[path] - 1; at > start; at--) {
			const {name, kind} = this.functions[this.funcs[at]];
			if (kind !== "kernel") break;
			isForDisk ||= name.startsWith("io_schedule");
			const entry = /^__[a-z0-9]+_(?:compat_)?sys_(\w+)/.exec(name)?.[1] ?? (name.includes("page_fault") ? "page fault" : "");
			if (entry) return isForDisk ? `disk, in ${entry}` : entry;
			if (!SCHEDULER.test(name)) place ||= name;
		}
		return isForDisk ? "disk" : place;
	}

	/**
	 * What the path was waiting for, such as "futex: held up by worker", or "" if nothing tells.
	 * @param {number} path
	 */
	reasonFor(path) {
		const known = this.reasons[path];
		if (known !== undefined) return known;
		const {length, ownLength, isBlocked} = this.tables.paths;
		const note = ownLength[path] < length[path] ? this.functions[this.funcs[this.starts[path] + ownLength[path]]].name : "";
		const parts = [isBlocked[path] ? this.kernelReason(path) : "", note.slice(1, -1).replace(NOTE_ON_TIMING, "")];
		return this.reasons[path] = STEP_REASONS.get(note) ?? parts.filter(Boolean).join(": ");
	}

	/**
	 * A location's source file and line, or "".
	 * @param {number} location
	 */
	lineText(location) {
		const {source, line} = this.tables.locations;
		return line[location] && this.texts[source[location]] ? `${this.texts[source[location]]}:${line[location]}` : "";
	}
}

/** @param {string} path */
function baseName(path) {
	return path.slice(path.lastIndexOf("/") + 1);
}

/** @param {Func} func */
function fileOf({source, image}) {
	return source || image;
}

/**
 * A function's name, and then its file if there is room.
 * @param {Func} func
 * @param {string} [file]
 */
function nameCell(func, file = fileOf(func)) {
	const remark = func.kind === "waker" ? "in the waker or holder" : func.name.includes(baseName(file)) ? "" : baseName(file);
	const cell = make("span", "name", make("span", `kind-${func.kind}`, func.name), " ", make("small", "", remark));
	cell.title = `${func.name}\n${file}`.trim();
	return cell;
}
