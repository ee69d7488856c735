// SPDX-License-Identifier: GPL-2.0-or-later
// The menus and buttons that say what the panes are about.

/** @param {string} id */
function menu(id) {
	return /** @type {HTMLSelectElement} */ (element(id));
}

/**
 * An option's value is a process's id, or that and a thread's: "7/9".
 * @param {Report} report
 */
function ownerOptions({tables: {owners}, profiles, stacks, threads, catalogue: {texts}}) {
	const processNames = Array.from(owners.process, (text, owner) => threads.byOwner[owner]?.isCovered ? texts[text] : "");
	for (const {weights} of profiles)
		for (let row = 0; row < weights.rows; row++) processNames[weights.owner[row]] ||= texts[stacks.processOf(weights.path[row])];
	/** @type {Map<number, {name: string, threads: Map<number, string>}>} */
	const processes = new Map();
	processNames.forEach((name, owner) => {
		if (!name || !owners.tid[owner]) return;
		const process = processes.get(owners.pid[owner]) ?? {name, threads: new Map()};
		process.name = name;
		process.threads.set(owners.tid[owner], texts[owners.name[owner]] || name);
		processes.set(owners.pid[owner], process);
	});
	return [...processes].sort(([, a], [, b]) => a.name < b.name ? -1 : Number(a.name > b.name)).flatMap(([pid, process]) => [
		new Option(`${process.name} (${pid})`, String(pid)),
		...process.threads.size > 1 ? [...process.threads].map(([tid, name]) => new Option(`\u2003${name} (${tid})`, `${pid}/${tid}`)) : [],
	]);
}

class Toolbar {
	/** @param {Page} page */
	constructor(page) {
		const {report} = page, options = report.catalogue.comparison ? [] : ownerOptions(report);
		this.page = page;
		for (const {name} of report.profiles) menu("profile").add(new Option(name, name));
		for (const option of options) menu("owner").add(option);
		menu("owner").hidden = menu("grouping").hidden = !options.length;
		/** Stands in the menu for a thread that has no weights, and was chosen on the timeline. */
		this.otherOwner = new Option();

		menu("profile").onchange = () => page.choose({profile: menu("profile").value, zoom: [], up: []});
		menu("grouping").onchange = () => page.choose({by: menu("grouping").value, zoom: [], up: []});
		menu("waits").onchange = () => page.choose({waits: menu("waits").value, zoom: [], up: []});
		menu("owner").onchange = () => {
			const [pid, tid = ""] = menu("owner").value.split("/");
			page.choose({pid, tid, zoom: [], up: []});
		};
		element("reset").onclick = () => page.showEverything();
		element("theme").onclick = () => page.choose({theme: page.palette.isDark ? "light" : "dark"}, {replaces: true});
	}

	render() {
		const {scope, choices: {pid, tid}, palette} = this.page, owner = tid ? `${pid}/${tid}` : pid;
		menu("profile").value = scope.profile.name;
		menu("grouping").value = GROUPINGS[scope.grouping];
		menu("waits").value = scope.waits;
		menu("waits").hidden = !scope.traits.hasBothWaits;
		this.otherOwner.remove();
		menu("owner").value = owner;
		if (menu("owner").selectedIndex < 0) {
			menu("owner").add(Object.assign(this.otherOwner, {text: tid ? `Thread ${tid}` : `Process ${pid}`, value: owner}));
			this.otherOwner.selected = true;
		}
		element("theme").textContent = palette.isDark ? "Light" : "Dark";
	}
}
