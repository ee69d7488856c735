// SPDX-License-Identifier: GPL-2.0-or-later
// The theme, and the colours of what is drawn on canvases. page.css has the colours of both themes.

const PREFERS_DARK = matchMedia("(prefers-color-scheme: dark)");

/** @type {Record<Kind, [hue: number, saturation: number, meaning: string]>} */
const KIND_COLOURS = {
	program: [32, 80, "Program"], python: [105, 42, "Python"], kernel: [208, 60, "Kernel"], process: [210, 10, "Process"],
	note: [270, 40, "Note"], waker: [172, 42, "Waker or holder"],
};

/** @param {string} text */
function hashOf(text) {
	let hash = text.length;
	for (let i = 0; i < Math.min(text.length, 64); i++) hash = (hash * 31 + text.charCodeAt(i)) % 65521;
	return hash;
}

class Palette {
	/**
	 * Sets the page's theme.
	 * @param {string} theme "light", "dark", or "" for the system's
	 */
	constructor(theme) {
		this.isDark = theme ? theme === "dark" : PREFERS_DARK.matches;
		document.documentElement.dataset.theme = this.isDark ? "dark" : "light";
		const style = getComputedStyle(document.documentElement);
		const read = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
		this.ink = read("ink");
		this.paper = read("paper");
		this.faint = read("faint");
		this.line = read("line");
		this.accent = read("accent");
		this.match = read("match-frame");
		this.path = read("path");
		/** @type {Record<ThreadState, string>} */
		this.states = {
			running: read("running"), runnable: read("runnable"), blocked: read("blocked"), idle: read("idle"), held: read("held"),
			unknown: this.paper,
		};
	}

	/**
	 * Neighbours differ a little, by their names.
	 * @param {Kind} kind
	 * @param {string} name
	 */
	ofFunction(kind, name) {
		const [hue, saturation] = KIND_COLOURS[kind], shift = hashOf(name) % 5 * 3;
		return this.isDark ? `hsl(${hue + shift} ${saturation * 0.7}% 30%)` : `hsl(${hue + shift} ${saturation}% 74%)`;
	}

	/** @param {string} label */
	ofSpan(label) {
		return `hsl(${hashOf(label) * 47 % 290} 45% ${this.isDark ? 32 : 76}%)`;
	}

	/**
	 * The strength is the change over the larger weight, so twice and a half are equally strong.
	 * @param {Weight} value
	 */
	ofChange(value) {
		const change = changeOf(value), strength = Math.min(Math.abs(change) / (Math.max(value.weight, value.before) || 1), 1);
		const lightness = this.isDark ? 24 + 16 * strength : 90 - 24 * strength;
		return `hsl(${change > 0 ? 6 : 214} ${(this.isDark ? 65 : 88) * Math.sqrt(strength)}% ${lightness}%)`;
	}
}
