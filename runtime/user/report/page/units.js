// SPDX-License-Identifier: GPL-2.0-or-later
// Numbers as a reader wants them, and the cells that show a weight.

/** @type {Map<string, number>} */
const NANOSECONDS_IN = new Map([
	["nanoseconds", 1], ["ns", 1], ["microseconds", 1e3], ["us", 1e3], ["milliseconds", 1e6], ["ms", 1e6], ["seconds", 1e9], ["s", 1e9],
]);
const WHOLE_NUMBER = new Intl.NumberFormat("en-US", {maximumFractionDigits: 0});
const THREE_DIGITS = new Intl.NumberFormat("en-US", {maximumSignificantDigits: 3});

/** @param {number} value @param {string[]} units each a thousand times the one before */
function scaledText(value, units) {
	let step = 0;
	for (; step < units.length - 1 && Math.abs(value) >= 999.5; step++) value /= 1000;
	return `${(Math.abs(value) < 1000 && step ? THREE_DIGITS : WHOLE_NUMBER).format(value)} ${units[step]}`;
}

/** @param {number} nanoseconds */
function durationText(nanoseconds) {
	return nanoseconds ? scaledText(nanoseconds, ["ns", "µs", "ms", "s"]) : "0 s";
}

/**
 * A moment in seconds, with the decimals that tell it from another that is `step` away.
 * @param {number} nanoseconds
 * @param {number} step
 */
function momentText(nanoseconds, step) {
	return `${(nanoseconds / 1e9).toFixed(clamp(Math.ceil(9 - Math.log10(step || 1) - 1e-9), 0, 9))} s`;
}

/** @param {TimeRange} range */
function rangeText([start, end]) {
	return `${momentText(start, (end - start) / 100)} to ${momentText(end, (end - start) / 100)}`;
}

/** @param {string} unit */
function isCounted(unit) {
	return unit !== "bytes" && !NANOSECONDS_IN.has(unit);
}

/**
 * A count goes without its unit here, since the heading of its column has that.
 * @param {number} value
 * @param {string} unit
 */
function shortValueText(value, unit) {
	if (isCounted(unit)) return WHOLE_NUMBER.format(value);
	return unit === "bytes" ? scaledText(value, ["B", "kB", "MB", "GB", "TB"]) : durationText(value * (NANOSECONDS_IN.get(unit) ?? 1));
}

/** @param {number} count @param {string} plural */
function countText(count, plural) {
	return `${WHOLE_NUMBER.format(count)} ${Math.round(count) === 1 ? plural.replace(/^(sample|thread|other|span|CPU)s$/, "$1") : plural}`;
}

/** @param {number} value @param {string} unit */
function valueText(value, unit) {
	return isCounted(unit) ? countText(value, unit) : shortValueText(value, unit);
}

/** @param {number} part @param {number} whole */
function percentText(part, whole) {
	return `${(100 * part / (whole || 1)).toFixed(1)}%`;
}

/** @param {number} value @param {number} least @param {number} most */
function clamp(value, least, most) {
	return Math.max(least, Math.min(value, most));
}

/**
 * What widths and rankings go by. In a comparison that is both runs' weight, so that code that has gone still counts.
 * @param {Weight} value
 */
function sizeOf({weight, before}) {
	return weight + before;
}

/** @param {Weight} value */
function changeOf({weight, before}) {
	return weight - Math.round(before);
}

/** Writes the weights of one profile: as shares of a whole or, in a comparison, as changes. */
class WeightFormat {
	/** @param {string} unit @param {number} whole @param {boolean} compares */
	constructor(unit, whole, compares) {
		this.unit = unit;
		this.whole = whole;
		this.compares = compares;
	}

	/** @param {string} name */
	heading(name) {
		return this.compares ? `${name} change` : isCounted(this.unit) ? `${name} ${this.unit}` : name;
	}

	/** @param {Weight} value */
	amount(value) {
		if (!this.compares) return shortValueText(value.weight, this.unit);
		const change = changeOf(value);
		return (change > 0 ? "+" : change < 0 ? "−" : "") + shortValueText(Math.abs(change), this.unit);
	}

	/** @param {Weight} value */
	share(value) {
		const change = changeOf(value);
		if (!this.compares) return percentText(value.weight, this.whole);
		if (!change) return "same";
		if (!value.before || !value.weight) return value.weight ? "new" : "gone";
		const percent = 100 * Math.abs(change) / (value.weight - change || value.before);
		return percent >= 900 ? `×${WHOLE_NUMBER.format(1 + percent / 100)}` : `${change > 0 ? "+" : "−"}${percent.toFixed(percent < 10 ? 1 : 0)}%`;
	}

	/** @param {Weight} value */
	sentence(value) {
		return this.compares
			? `${shortValueText(value.before, this.unit)} → ${valueText(value.weight, this.unit)} (${this.amount(value)}, ${this.share(value)})`
			: `${valueText(value.weight, this.unit)} (${this.share(value)})`;
	}

	/** @param {Weight} value */
	exactly({weight, before}) {
		return (this.compares ? `${WHOLE_NUMBER.format(before)} → ` : "") + countText(weight, this.unit);
	}

	/** @param {Weight} value @param {"" | "bare"} form a bare cell has no share */
	cell(value, form = "") {
		const change = changeOf(value);
		const tone = !value.weight && !value.before ? "none" : !this.compares || !change ? "" : change > 0 ? "more" : "less";
		const cell = make("span", `weight ${tone} ${form}`, make("span", "", this.amount(value)), make("span", "", this.share(value)));
		cell.title = this.exactly(value);
		return cell;
	}
}
