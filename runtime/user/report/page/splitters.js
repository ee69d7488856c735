// SPDX-License-Identifier: GPL-2.0-or-later
// The bars between panes. Dragging one, or pressing the arrow keys on it, moves room between its two neighbours.

const SMALLEST_PANE = 56;
const SPLITTER_STEP = 24;

/** @param {HTMLElement} bar */
function makeSplitter(bar) {
	const isUpright = bar.getAttribute("aria-orientation") === "vertical";
	const [first, second] = /** @type {HTMLElement[]} */ ([bar.previousElementSibling, bar.nextElementSibling]);
	const lengthOf = (/** @type {HTMLElement} */ pane) => isUpright ? pane.offsetWidth : pane.offsetHeight;
	// The panes keep shares and not pixels, so they follow the window's size.
	const resize = (/** @type {number} */ size) => {
		const room = lengthOf(first) + lengthOf(second), share = clamp(size, SMALLEST_PANE, room - SMALLEST_PANE) / room;
		first.style.flex = `${100 * share} 1 0`;
		second.style.flex = `${100 * (1 - share)} 1 0`;
		first.style.maxHeight = "none";
		bar.setAttribute("aria-valuenow", String(Math.round(100 * share)));
	};
	bar.tabIndex = 0;
	bar.onkeydown = event => dispatchKey(event, {
		[isUpright ? "ArrowLeft" : "ArrowUp"]: () => resize(lengthOf(first) - SPLITTER_STEP),
		[isUpright ? "ArrowRight" : "ArrowDown"]: () => resize(lengthOf(first) + SPLITTER_STEP),
	});
	bar.onpointerdown = down => {
		const size = lengthOf(first);
		down.preventDefault();
		bar.setPointerCapture(down.pointerId);
		bar.onpointermove = move => resize(size + (isUpright ? move.clientX - down.clientX : move.clientY - down.clientY));
	};
	bar.onlostpointercapture = () => bar.onpointermove = null;
}
