// SPDX-License-Identifier: GPL-2.0-or-later
// Unpacks the page's data, whose form ../page_tables.h describes.

const ROWS_IN_A_BLOCK = 5000;

/** @param {string} base64 */
async function unpackBytes(base64) {
	const text = atob(base64), bytes = new Uint8Array(text.length);
	for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
	const packed = /** @type {ReadableStream<Uint8Array>} */ (new Response(bytes).body);
	return new Uint8Array(await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

/**
 * Fills the cells, and returns the offset after the last.
 * @param {Uint8Array} bytes
 * @param {number} offset
 * @param {Float64Array} cells
 */
function readVarints(bytes, offset, cells) {
	for (let i = 0; i < cells.length; i++) {
		// The bit operators hold only 32 bits, so the higher parts of a varint are multiplied in.
		let byte = bytes[offset++], magnitude = (byte & 0x7f) >> 1;
		const isNegative = byte & 1;
		for (let factor = 64; byte & 0x80; factor *= 128) {
			byte = bytes[offset++];
			magnitude += (byte & 0x7f) * factor;
		}
		cells[i] = isNegative ? -magnitude - 1 : magnitude;
	}
	return offset;
}

/** @param {Uint8Array} bytes @param {number} offset @param {(Int32Array | Float64Array)[]} columns */
function readTable(bytes, offset, columns) {
	const rows = columns[0].length, room = new Float64Array(Math.min(rows, ROWS_IN_A_BLOCK)), runCount = new Float64Array(1);
	for (let first = 0; first < rows; first += ROWS_IN_A_BLOCK) {
		for (const column of columns) {
			offset = readVarints(bytes, offset, runCount);
			const cells = room.subarray(0, 2 * runCount[0] || rows - first);
			offset = readVarints(bytes, offset, cells);
			if (!runCount[0]) column.set(cells, first);
			else for (let i = 0, row = first; i < cells.length; i += 2) column.fill(cells[i], row, row += cells[i + 1]);
		}
	}
	return offset;
}

/** @param {Int32Array | Float64Array} differences */
function accumulate(differences) {
	for (let row = 1; row < differences.length; row++) differences[row] += differences[row - 1];
}

/**
 * Gives each wait its length, and makes the weights that add_wait() left to be worked out.
 * @param {Data} data
 */
function expandWaits({catalogue: {timeline}, tables: {waits}, profiles}) {
	if (!timeline) return;
	const {rows, start, blocked, runnable, uncounted, weightPath, path, owner, isIdle} = waits, {since, until} = timeline;
	const weights = {rows: 0, start: new Float64Array(rows), length: new Float64Array(rows), amount: new Float64Array(rows),
		path: new Int32Array(rows), owner: new Int32Array(rows), isIdle: new Int32Array(rows)};
	waits.length = new Float64Array(rows);
	for (let wait = 0; wait < rows; wait++) {
		waits.length[wait] = blocked[wait] + runnable[wait];
		if (uncounted[wait] < 0) continue;
		const row = weights.rows++;
		weights.start[row] = Math.max(start[wait], since);
		weights.length[row] = Math.min(start[wait] + blocked[wait], until) - weights.start[row];
		weights.amount[row] = Math.floor(blocked[wait] / 1000) - uncounted[wait];
		weights.path[row] = weightPath[wait] < 0 ? path[wait] : weightPath[wait];
		weights.owner[row] = owner[wait];
		weights.isIdle[row] = isIdle[wait];
	}
	for (const column of /** @type {const} */ (["start", "length", "amount", "path", "owner", "isIdle"]))
		Object.assign(weights, {[column]: weights[column].subarray(0, weights.rows)});
	for (const profile of profiles) if (profile.role === "waits") profile.weights = weights;
}

/**
 * From here on, a path goes by its place in the sorted table.
 * @param {Data} data
 */
function renumberPaths({tables: {paths, spans, waits}, profiles}) {
	const places = new Int32Array(paths.rows);
	paths.number.forEach((number, place) => places[number] = place);
	for (const {rows, path} of [spans, waits, ...profiles.map(({weights}) => weights)])
		for (let row = 0; row < rows; row++) if (path[row] >= 0) path[row] = places[path[row]];
}

/** @returns {Promise<Data>} */
async function loadData() {
	/** @type {Catalogue} */
	const catalogue = JSON.parse(element("catalogue").textContent ?? "");
	const bytes = await unpackBytes(element("tables").textContent ?? "");
	/** @type {Record<string, unknown>} */
	const tables = {runs: {rows: 0}, waits: {rows: 0}, marks: {rows: 0}, losses: {rows: 0}};
	/** @type {unknown[]} */
	const weights = [];
	let offset = 0;
	for (const {name, rows, columns} of catalogue.tables) {
		const arrays = Object.values(columns).map(cell => cell === "id" ? new Int32Array(rows) : new Float64Array(rows));
		offset = readTable(bytes, offset, arrays);
		arrays.filter((_, i) => Object.values(columns)[i] === "time").forEach(accumulate);
		tables[name] = {rows, ...Object.fromEntries(Object.keys(columns).map((column, i) => [column, arrays[i]]))};
		if (name === "weights") weights.push(tables[name]);
	}
	const data = {
		catalogue,
		tables: /** @type {Tables} */ (/** @type {unknown} */ (tables)),
		profiles: catalogue.profiles.map((profile, i) => ({...profile, weights: /** @type {Profile["weights"]} */ (weights[i])})),
	};
	expandWaits(data);
	renumberPaths(data);
	return data;
}
