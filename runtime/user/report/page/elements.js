// SPDX-License-Identifier: GPL-2.0-or-later
// Makes elements. A traced program chooses its names, so they are only ever set as text.

/** @param {string} id */
function element(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function make(tag, className, ...children) {
	const made = document.createElement(tag);
	if (className) made.className = className;
	made.append(...children);
	return made;
}

/** @param {string} className @param {() => void} act @param {...(Node | string)} children */
function makeButton(className, act, ...children) {
	const button = make("button", className, ...children);
	button.onclick = act;
	return button;
}

/** @param {HTMLElement} legend @param {[colour: string, meaning: string][]} entries */
function fillLegend(legend, entries) {
	legend.replaceChildren(...entries.map(([colour, meaning]) => {
		const swatch = make("i", "");
		swatch.style.background = colour;
		return make("span", "", swatch, meaning);
	}));
}

/**
 * Runs the action of the key, if it has one. A key is named as in "Enter" or "Shift+ArrowLeft".
 * @param {KeyboardEvent} event
 * @param {Record<string, () => void>} actions
 */
function dispatchKey(event, actions) {
	const name = (event.shiftKey && event.key.length > 1 ? "Shift+" : "") + event.key;
	if (event.ctrlKey || event.metaKey || event.altKey || !(name in actions)) return;
	event.preventDefault();
	event.stopPropagation();
	actions[name]();
}

/**
 * Clears the canvas and gives it that size, in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
function prepareCanvas(canvas, width, height) {
	Object.assign(canvas.style, {width: `${width}px`, height: `${height}px`});
	canvas.width = Math.round(width * devicePixelRatio);
	canvas.height = Math.round(height * devicePixelRatio);
	const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
	pen.scale(devicePixelRatio, devicePixelRatio);
	pen.font = "12px system-ui, sans-serif";
	pen.textBaseline = "middle";
	return pen;
}

/**
 * Draws as much of the text as fits.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {number} room
 */
function drawFitted(pen, text, x, y, room) {
	if (room < 18) return;
	// No letter is narrower than two pixels, and a name can have a million.
	const start = text.slice(0, room / 2), width = pen.measureText(start).width;
	const fitted = width <= room && start === text ? text : `${start.slice(0, start.length * (room - 10) / width)}…`;
	pen.fillText(fitted, x, y, room);
}

/**
 * Shows the lines beside that point of the window. A screen reader says them too.
 * @param {number} x
 * @param {number} y
 * @param {string[]} lines
 */
function showTip(x, y, lines) {
	const tip = element("tip");
	tip.replaceChildren(...lines.filter(Boolean).map(line => make("div", "", line)));
	tip.hidden = !tip.firstChild;
	tip.style.left = tip.style.top = "0";
	const {offsetWidth, offsetHeight} = tip;
	tip.style.left = `${Math.max(0, Math.min(x + 12, innerWidth - offsetWidth - 4))}px`;
	tip.style.top = `${y + 16 + offsetHeight < innerHeight ? y + 16 : y - 8 - offsetHeight}px`;
}

function hideTip() {
	element("tip").hidden = true;
}
