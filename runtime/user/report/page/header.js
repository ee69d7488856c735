// SPDX-License-Identifier: GPL-2.0-or-later
// The header, which says what run this is and what it lost, and the tab's title.

/** The facts about one run. A sum of several runs has several values for a key. */
class Facts {
	/** @param {string[]} all @param {string} prefix */
	constructor(all, prefix) {
		this.all = all;
		this.prefix = prefix;
	}

	/** @param {string} key */
	list(key) {
		const start = `${this.prefix}${key}=`;
		return this.all.filter(fact => fact.startsWith(start)).map(fact => fact.slice(start.length));
	}

	/** @param {string} key @param {(value: string) => string} [convert] */
	text(key, convert = value => value) {
		return this.list(key).map(convert).join(", ");
	}

	get subject() {
		return this.text("command") || this.text("target", pid => `process ${pid}`);
	}

	/** A date is in UTC, so that all who share the page read the same one. */
	get date() {
		return this.text("date", date => date.replace(/^([\d-]+)T([\d:]+)Z$/, "$1 $2 UTC"));
	}

	/** @param {string} [leftOut] the name of one that is said elsewhere */
	items(leftOut) {
		return [
			["Host", this.text("host")], ["Kernel", this.text("kernel")], ["CPUs", this.text("cpus")], ["Date", this.date],
			["Length", this.text("seconds", seconds => durationText(Number(seconds) * 1e9))], ["Script", this.text("script")],
			["Settings", this.text("settings")], ["Only", this.text("narrowed")],
		].filter(([name, value]) => value && name !== leftOut).map(([name, value]) => make("span", "", make("small", "", name), " ", value));
	}
}

/** @param {string} title @param {HTMLElement[]} items */
function runLine(title, items) {
	const heading = make("h1", "", title);
	heading.title = title;
	return make("div", "run", heading, ...items);
}

/** @param {Catalogue} catalogue */
function showHeader({facts: all, partial, comparison}) {
	const facts = new Facts(all, ""), sides = [new Facts(all, "before."), new Facts(all, "after.")];
	const file = baseName(location.pathname), name = new URLSearchParams(`name=${file.replace(/[+&]/g, encodeURIComponent)}`).get("name");
	const losses = [...partial ? [`This report is ${partial}.`] : [], ...facts.list("gap").map(gap => `Incomplete: ${gap}.`)];
	if (comparison) {
		element("runs").replaceChildren(...sides.map(side =>
			runLine(side.text("heading"), [...side.subject ? [make("span", "", side.subject)] : [], ...side.items(/, [\d.]+ s/.test(side.text("heading")) ? "Length" : "")])));
	} else {
		const assurance = facts.text("host") && !losses.length ? [make("span", "", make("small", "", "Losses"), " none")] : [];
		element("runs").replaceChildren(runLine(facts.subject || (facts.text("host") ? "No command" : "Spile profile"), [...facts.items(), ...assurance]));
	}
	element("losses").replaceChildren(...losses.map(text => make("p", "warning", text)), ...facts.list("note").map(text => make("p", "", text)));
	const parts = comparison ? [sides.map(side => side.text("file")).join(" → ")] : [facts.subject, facts.text("host"), facts.date];
	document.title = [name, ...parts, "Spile"].filter(Boolean).join(" · ");
}
