// SPDX-License-Identifier: GPL-2.0-or-later
// Unpacks the page's data, whose form ../page_tables.h describes.

/** @param {string} base64 */
async function unpackBytes(base64) {
	const text = atob(base64), packed = new Uint8Array(text.length);
	for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
	const stream = /** @type {ReadableStream<Uint8Array>} */ (/** @type {unknown} */ (new Blob([packed]).stream()));
	return new Uint8Array(await new Response(stream.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

/**
 * Fills the columns row by row, and returns the offset after the last row.
 * @param {Uint8Array} bytes
 * @param {number} offset
 * @param {(Int32Array | Float64Array)[]} columns
 */
function readRows(bytes, offset, columns) {
	const rows = columns[0].length;
	for (let row = 0; row < rows; row++) {
		for (let column = 0; column < columns.length; column++) {
			// The bit operators hold only 32 bits, so the higher parts of a varint are multiplied in.
			let byte = bytes[offset++], magnitude = (byte & 0x7f) >> 1;
			const isNegative = byte & 1;
			for (let factor = 64; byte & 0x80; factor *= 128) {
				byte = bytes[offset++];
				magnitude += (byte & 0x7f) * factor;
			}
			columns[column][row] = isNegative ? -magnitude - 1 : magnitude;
		}
	}
	return offset;
}

/** @param {Int32Array | Float64Array} differences */
function accumulate(differences) {
	for (let row = 1; row < differences.length; row++) differences[row] += differences[row - 1];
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
		offset = readRows(bytes, offset, arrays);
		arrays.filter((_, i) => Object.values(columns)[i] === "time").forEach(accumulate);
		tables[name] = {rows, ...Object.fromEntries(Object.keys(columns).map((column, i) => [column, arrays[i]]))};
		if (name === "weights") weights.push(tables[name]);
	}
	return {
		catalogue,
		tables: /** @type {Tables} */ (/** @type {unknown} */ (tables)),
		profiles: catalogue.profiles.map((profile, i) => ({...profile, weights: /** @type {Profile["weights"]} */ (weights[i])})),
	};
}
