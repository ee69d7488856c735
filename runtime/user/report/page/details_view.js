// SPDX-License-Identifier: GPL-2.0-or-later
// The pane of details. It is about what was chosen last: a moment, a span or a function. Otherwise it shows the help.

class DetailsView {
	/** @param {Page} page */
	constructor(page) {
		this.page = page;
		this.pane = element("details");
		this.help = element("help");
		this.pane.onkeydown = event => dispatchKey(event, {ArrowDown: () => this.moveFocus(1), ArrowUp: () => this.moveFocus(-1)});
		for (const part of this.help.querySelectorAll(".of-timeline")) part.toggleAttribute("hidden", !page.report.threads.processes.length);
	}

	/** @param {number} step */
	moveFocus(step) {
		const buttons = [...this.pane.querySelectorAll("button")];
		const next = buttons[buttons.findIndex(button => button === document.activeElement) + step];
		if (next) next.focus();
		else this.pane.scrollTop += step * 2 * ROW_HEIGHT;
	}

	contents() {
		const {page} = this, {moment, span, scope} = page;
		if (moment) return momentDetails(page, moment);
		if (span !== null) return spanDetails(page, span);
		return scope.centre === EVERYTHING ? [this.help] : functionDetails(page);
	}

	render() {
		const {scope, choices, report: {memory}} = this.page, {pane} = this;
		const isNew = memory.hasChanged("details subject", [choices.at, choices.span, scope.centre]);
		if (!memory.hasChanged("details", [scope.paths]) && !isNew) return;
		const hadFocus = pane.contains(document.activeElement);
		pane.replaceChildren(...this.contents());
		if (isNew) pane.scrollTop = 0;
		if (hadFocus) pane.focus();
	}
}
