// SPDX-License-Identifier: GPL-2.0-or-later
// The types of the page's data, as ../page.c and its neighbours write it. Only the type checker reads this file.

declare class DecompressionStream implements ReadableWritablePair<Uint8Array, Uint8Array> {
	constructor(format: "gzip");
	readable: ReadableStream<Uint8Array>;
	writable: WritableStream<Uint8Array>;
}

interface Catalogue {
	partial: string;
	facts: string[];
	profiles: Omit<Profile, "weights">[];
	timeline?: {since: number, until: number, sampleRate: number, hasEveryThread: boolean, pathNote: string};
	comparison?: {sortsByTotal: boolean};
	tables: {name: string, rows: number, columns: Record<string, "id" | "amount" | "time">}[];
	texts: string[];
}

type Table<Ids extends string, Amounts extends string = never> =
	{rows: number} & Record<Ids, Int32Array> & Record<Amounts, Float64Array>;

/** Rows that each take some time. */
type Intervals = Table<never, "start" | "length">;

/** A table that a page has no use for has no rows. */
interface Tables {
	spans: Intervals & Table<"path" | "owner" | "label" | "isOutline">;
	owners: Table<"pid" | "tid" | "name" | "process" | "command" | "thread" | "isCovered">;
	runs: Intervals & Table<"owner" | "cpu">;
	waits: Intervals & Table<"owner" | "path" | "waker" | "cause" | "device" | "isIdle" | "beganUnseen" | "hasNoEnd" | "weightPath",
		"blocked" | "runnable" | "uncounted">;
	marks: Table<"owner" | "label", "start">;
	losses: Intervals;
	locations: Table<"name" | "kind" | "image" | "source" | "line">;
	/**
	 * Sorted by their frames. `shared` counts those that a path has in common with the one before, and `frames` has the others.
	 * `innermost` and `caller` are the two answers of path_charged_index().
	 */
	paths: Table<"number" | "process" | "shared" | "length" | "ownLength" | "innermost" | "caller" | "isBlocked">;
	frames: Table<"location">;
}

interface Profile {
	name: string;
	unit: string;
	grouping: number;
	/** In a comparison, the weights before are multiplied by this. */
	scale: number;
	hasTimes: boolean;
	/** The script made it, and so the options of spile-report did not narrow it. */
	isScripts: boolean;
	chargesCallers: boolean;
	/** What the weights are on the timeline: the threads' samples, their waits, or the steps of the critical path. */
	role: "samples" | "waits" | "steps" | "";
	weights: Intervals & Table<"path" | "owner" | "isIdle", "amount">;
}

interface Data {
	catalogue: Catalogue;
	tables: Tables;
	profiles: Profile[];
}

/** In nanoseconds. */
type TimeRange = [start: number, end: number];

/** In a comparison `weight` is that of the run after. Elsewhere `before` is 0. */
interface Weight {
	weight: number;
	before: number;
}
