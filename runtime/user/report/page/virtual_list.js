// SPDX-License-Identifier: GPL-2.0-or-later
// A list of any length, of which only the rows in sight are elements. The focus stays on the list while a cursor moves in it, so
// drawing the rows anew loses neither.

const ROW_HEIGHT = 20;

/**
 * @typedef {object} ListHooks
 * @property {(first: number, end: number) => HTMLElement[]} makeRows
 * @property {(index: number, event: MouseEvent) => void} clicked
 * @property {(index: number) => void} [doubleClicked]
 * @property {(index: number) => void} [moved] for the keys that move the cursor
 * @property {(index: number) => Record<string, () => void>} keys
 */

class VirtualList {
	/** @param {HTMLElement} viewport @param {ListHooks} hooks */
	constructor(viewport, hooks) {
		this.viewport = viewport;
		this.hooks = hooks;
		this.sheet = viewport.appendChild(make("div", "sheet"));
		this.count = 0;
		this.cursor = -1;
		viewport.tabIndex = 0;
		viewport.onscroll = () => this.draw();
		viewport.onclick = event => this.click(event);
		viewport.onkeydown = event => dispatchKey(event, this.count ? this.keys() : {});
		new ResizeObserver(() => this.draw()).observe(viewport);
	}

	/** @param {MouseEvent} event */
	indexAt(event) {
		return Math.floor((event.clientY - this.sheet.getBoundingClientRect().top) / ROW_HEIGHT);
	}

	/**
	 * The first click replaces the row's element, after which a browser sends no dblclick. So this counts the clicks.
	 * @param {MouseEvent} event
	 */
	click(event) {
		const index = this.indexAt(event), {clicked, doubleClicked} = this.hooks;
		if (index < 0 || index >= this.count) return;
		const isOnTwisty = event.target instanceof Element && event.target.matches(".twisty");
		const isSecond = event.detail === 2 && index === this.cursor && !isOnTwisty;
		this.cursor = index;
		if (isSecond && doubleClicked) doubleClicked(index);
		else clicked(index, event);
		this.draw();
	}

	keys() {
		const page = Math.max(1, Math.floor(this.viewport.clientHeight / ROW_HEIGHT) - 1);
		const moveTo = (/** @type {number} */ index) => () => {
			this.reveal(clamp(index, 0, this.count - 1));
			this.hooks.moved?.(this.cursor);
		};
		return {
			ArrowDown: moveTo(this.cursor + 1), ArrowUp: moveTo(this.cursor - 1), PageDown: moveTo(this.cursor + page),
			PageUp: moveTo(this.cursor - page), Home: moveTo(0), End: moveTo(this.count), ...this.hooks.keys(Math.max(this.cursor, 0)),
		};
	}

	/** @param {number} count @param {number} cursor or -1 @param {number} [scrollTop] */
	fill(count, cursor, scrollTop) {
		this.count = count;
		this.cursor = cursor;
		this.sheet.style.height = `${count * ROW_HEIGHT}px`;
		if (scrollTop !== undefined) this.viewport.scrollTop = scrollTop;
		this.draw();
	}

	/**
	 * Moves the cursor, and scrolls to it. A row that is far away comes to the middle.
	 * @param {number} index
	 */
	reveal(index) {
		const {viewport} = this, top = index * ROW_HEIGHT, lowest = top + ROW_HEIGHT - viewport.clientHeight;
		const nearest = clamp(viewport.scrollTop, lowest, top);
		this.cursor = index;
		if (index >= 0) viewport.scrollTop = Math.abs(nearest - viewport.scrollTop) > 2 * ROW_HEIGHT ? (lowest + top) / 2 : nearest;
		this.draw();
	}

	scrollToTop() {
		this.viewport.scrollTop = 0;
		this.draw();
	}

	draw() {
		const {viewport} = this, first = Math.min(Math.floor(viewport.scrollTop / ROW_HEIGHT), this.count);
		const rows = this.hooks.makeRows(first, Math.min(first + Math.ceil(viewport.clientHeight / ROW_HEIGHT) + 1, this.count));
		rows.forEach((row, i) => {
			row.id = `${viewport.id}-${first + i}`;
			row.style.top = `${(first + i) * ROW_HEIGHT}px`;
			row.setAttribute("role", viewport.getAttribute("role") === "tree" ? "treeitem" : "option");
			row.setAttribute("aria-selected", String(first + i === this.cursor));
		});
		this.sheet.replaceChildren(...rows);
		viewport.setAttribute("aria-activedescendant", this.cursor < 0 ? "" : `${viewport.id}-${this.cursor}`);
	}
}
