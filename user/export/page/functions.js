// SPDX-License-Identifier: GPL-2.0
/* The table of functions, and the callers and callees of the chosen one. */

const ROWS_AT_ONCE = 200;

class FunctionTable {
	/**
	 * @param {Profile} profile
	 * @param {Choice} choice
	 * @param {(func: number) => void} choose
	 */
	constructor(profile, choice, choose) {
		this.profile = profile;
		this.choice = choice;
		this.choose = choose;
		this.self = this.total = new Weights(0);
		this.whole = 0;
		this.key = 'self';
		this.reversed = false;
		this.limit = ROWS_AT_ONCE;
		this.headings = Array.from(byId('function-table').querySelectorAll('th'));
		for (const heading of this.headings)
			heading.addEventListener('click', () => {
				this.reversed = this.key === heading.dataset.key && !this.reversed;
				this.key = heading.dataset.key || '';
				this.draw();
			});
		byId('more-rows').addEventListener('click', () => {
			this.limit *= 4;
			this.draw();
		});
	}

	/** @param {Tally} tally */
	weigh(tally) {
		const { functions, nodes } = this.profile;
		const { self, total } = tally.byGroup(functions.length, node => nodes.func[node]);

		this.self = self;
		this.total = total;
		this.whole = tally.period || 1;
	}

	/** The functions that pass the search, in the table's order. */
	listed() {
		const { profile, self, total, choice: { matches } } = this;
		const objectName = (/** @type {number} */ func) => objectOf(profile, func).name || '';
		const byText = new Intl.Collator('en').compare;
		/** @type {Record<string, (a: number, b: number) => number>} */
		const orders = {
			self: (a, b) => self.period[b] - self.period[a],
			total: (a, b) => total.period[b] - total.period[a],
			samples: (a, b) => self.samples[b] - self.samples[a],
			object: (a, b) => byText(objectName(a), objectName(b)),
			name: (a, b) => byText(profile.functions[a].name, profile.functions[b].name),
		};

		return profile.functions
			.flatMap(({ name, marker, leftOut }, func) => total.samples[func] && !marker &&
				!leftOut && total.period[func] * 1e6 >= this.whole * profile.limit &&
				(!matches || matches(name, objectName(func))) ? [func] : [])
			.sort((a, b) => orders[this.key](a, b) * (this.reversed ? -1 : 1) ||
				orders.self(a, b) || orders.total(a, b));
	}

	/** @param {number} func */
	makeRow(func) {
		const { name, code } = this.profile.functions[func];

		return make(func === this.choice.func ? 'tr.chosen' : 'tr',
			makeShareCell(this.self.period[func] / this.whole),
			makeShareCell(this.total.period[func] / this.whole),
			make('td.number', formatCount(this.self.samples[func])),
			make(code ? 'td.name.has-code' : 'td.name', makeLink(name, () => this.choose(func))),
			make('td', makeObjectName(objectOf(this.profile, func))));
	}

	draw() {
		const listed = this.listed();
		const descending = this.reversed === ['name', 'object'].includes(this.key);

		for (const heading of this.headings)
			heading.setAttribute('aria-sort', heading.dataset.key !== this.key ? 'none' :
				descending ? 'descending' : 'ascending');
		refill(byId('function-rows'), listed.slice(0, this.limit).map(func => this.makeRow(func)));
		byId('more-rows').hidden = listed.length <= this.limit;
		byId('function-count').textContent =
			formatCount(listed.length) + (this.choice.matches ? ' matching' : '');
	}
}

/**
 * @param {Profile} profile
 * @param {Tally} tally
 * @param {number} func
 * @param {(func: number) => void} choose
 */
function drawNeighbours(profile, tally, func, choose) {
	const { nodes, functions } = profile;
	const callerOf = (/** @type {number} */ node) =>
		nodes.parent[node] < 0 ? -1 : nodes.func[nodes.parent[node]];
	/** @type {Record<string, (node: number) => number>} */
	const lists = {
		callers: node => nodes.func[node] === func ? callerOf(node) : -1,
		callees: node => callerOf(node) === func ? nodes.func[node] : -1,
	};

	for (const [id, otherOf] of Object.entries(lists)) {
		const { samples, period } = tally.byGroup(functions.length, otherOf).total;
		const rows = functions.flatMap((_, other) => samples[other] ? [other] : [])
			.sort((a, b) => period[b] - period[a]).slice(0, ROWS_AT_ONCE)
			.map(other => make('tr',
				makeShareCell(tally.share(period[other])),
				make('td.name', makeLink(functions[other].name, () => choose(other))),
				make('td', makeObjectName(objectOf(profile, other)))));

		refill(byId(id), rows.length ? rows : [make('tr', make('td.faint', 'none seen'))]);
	}
}
