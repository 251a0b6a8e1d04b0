// SPDX-License-Identifier: GPL-2.0
/* Ties the parts together: each choice of the reader's redraws what depends on it. */

/** @param {Profile} profile */
function drawHeading({ inputs, notes, filters, version }) {
	const [first] = inputs;
	const title = first.command || first.name;
	const date = new Date(first.unixMs).toISOString().slice(0, 16).replace('T', ' ');

	document.title = `${title} · kprofx`;
	byId('title').textContent = title;
	refill(byId('facts'), [
		first.kernel && `Linux ${first.kernel}`,
		first.arch,
		first.cpus && formatThings(first.cpus, 'CPU'),
		first.cpuModel,
		first.unixMs && `${date} UTC`,
		formatDuration(inputs[inputs.length - 1].endNs),
		...filters,
		`kprofx ${version}`,
	].flatMap(fact => fact ? [make('li', fact)] : []));
	refill(byId('notes'), notes.map(note => make('li', `Note: ${note}.`)));
}

function switchTheme() {
	const { dataset } = document.documentElement;
	const dark = dataset.theme ? dataset.theme === 'dark' :
		matchMedia('(prefers-color-scheme: dark)').matches;

	dataset.theme = dark ? 'light' : 'dark';
}

class Page {
	/** @param {Profile} profile */
	constructor(profile) {
		this.profile = profile;
		/** @type {Choice} */
		this.choice = {
			event: Math.max(profile.events.findIndex(({ samples }) => samples), 0),
			from: 0,
			until: profile.steps,
			idle: true,
			matches: null,
			func: -1,
		};
		/** @type {Uint8Array | null} */
		this.matched = null;
		this.choose = (/** @type {number} */ func) => {
			this.choice.func = func;
			this.table.draw();
			this.drawFunction();
		};
		this.tally = new Tally(profile, this.choice);
		this.timeline = new Timeline(profile, this.choice, (from, until) =>
			this.change({ from, until }));
		this.stacks = new StackTree(profile, this.choose);
		this.flame = new FlameGraph(byId('flame-graph'), this.stacks);
		this.comparison = profile.comparison && startComparison(profile, profile.comparison);
		this.table = new FunctionTable(profile, this.choice, this.choose);
	}

	listen() {
		const { events, tasks } = this.profile;
		const on = (/** @type {string} */ id, /** @type {(input: HTMLInputElement) => void} */ action) =>
			byId(id).addEventListener('input', () => action(inputById(id)));

		byId('event').append(...events.map(({ name }, index) =>
			new Option(name, String(index), false, index === this.choice.event)));
		byId('event').hidden = events.length < 2;
		byId('idle-label').hidden = !tasks.some(({ idle }) => idle);
		on('event', ({ value }) => this.change({ event: Number(value) }));
		on('idle', ({ checked }) => this.change({ idle: checked }));
		on('search', ({ value }) => this.search(value));
		on('by-line', () => this.drawFunction());
		on('by-task', ({ checked }) => {
			this.stacks.fold(checked);
			this.stacks.weigh(this.tally);
			this.flame.link();
			this.flame.draw();
		});
		byId('unzoom').addEventListener('click', () => this.flame.zoom(0));
		byId('theme').addEventListener('click', switchTheme);
		document.addEventListener('keydown', event => {
			if (event.key === '/' && event.target !== byId('search')) {
				event.preventDefault();
				inputById('search').select();
				byId('search').focus();
			}
		});
	}

	/** @param {Partial<Choice>} changes to which samples count */
	change(changes) {
		Object.assign(this.choice, changes);
		this.tally = new Tally(this.profile, this.choice);
		if (!('from' in changes))
			this.timeline.draw(this.matched);
		this.drawFigures();
	}

	/** @param {string} query */
	search(query) {
		try {
			this.choice.matches = matcherFor(query);
		} catch (error) {
			byId('found').textContent = 'not a valid expression';
			return;
		}
		this.matched = this.choice.matches && nodesUnderMatch(this.profile, this.choice.matches);
		this.timeline.draw(this.matched);
		this.drawMatches();
	}

	drawMatches() {
		const { tally, matched } = this;
		const { functions, nodes } = this.profile;
		const period = matched && tally.self.period.reduce((sum, own, node) =>
			own && matched[node] && !functions[nodes.func[node]].leftOut ? sum + own : sum, 0);

		byId('found').textContent = period === null ? '' :
			period ? `${formatShare(tally.share(period))} under a match` : 'no match';
		for (const graph of [this.flame, this.comparison])
			if (graph) {
				graph.matches = this.choice.matches;
				graph.draw();
			}
		this.table.draw();
	}

	drawFunction() {
		const { profile, tally, table: { self, total }, choice: { func } } = this;

		byId('function').hidden = func < 0;
		if (func < 0)
			return;

		const { name, section, offset = 0 } = profile.functions[func];

		byId('function-name').textContent = name;
		byId('function-facts').replaceChildren(makeObjectName(objectOf(profile, func)), [
			section ? ` ${section}+0x${offset.toString(16)}` : '',
			`self ${formatShare(tally.share(self.period[func]))}`,
			`total ${formatShare(tally.share(total.period[func]))}`,
			formatPeriod(tally.event, total.period[func]),
		].join(' · '));
		drawNeighbours(profile, tally, func, this.choose);
		drawCode(profile, tally, func, total.period[func]);
	}

	drawFigures() {
		const { profile, tally, choice } = this;
		const part = tally.samples === tally.event.recorded ? '' : `${formatCount(tally.samples)} of `;

		byId('chosen').textContent =
			`${part}${formatThings(tally.event.recorded, 'sample')} of ${tally.event.name}`;
		this.timeline.showRange();
		this.stacks.weigh(tally);
		this.table.weigh(tally);
		if (choice.func < 0) {
			const listed = this.table.listed();

			[choice.func = -1] = [...listed.filter(func => profile.functions[func].code), ...listed];
		}
		this.drawMatches();
		this.drawFunction();
		new ModuleMap(profile, tally, func => {
			this.choose(func);
			byId('function').scrollIntoView({ block: 'nearest' });
		}).draw();
	}
}

async function startPage() {
	const profile = await unpackProfile(JSON.parse(byId('data').textContent || ''));

	drawHeading(profile);
	byId('waiting').remove();
	byId('report').hidden = false;

	const page = new Page(profile);

	page.listen();
	page.timeline.draw(null);
	page.drawFigures();
	performance.mark('drawn');
}

startPage();
