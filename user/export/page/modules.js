// SPDX-License-Identifier: GPL-2.0
/* Each module's sections, with where in them the samples fell. */

const HEAT_BINS = 240;

/** @typedef {{func: number, offset: number, period: number}} Spot */

/**
 * The modules' sampled instructions, by object and then by section.
 * @param {Profile} profile
 * @param {Tally} tally
 */
function spotsBySection({ nodes, functions, objects }, tally) {
	/** @type {Map<string | undefined, Spot[]>[]} */
	const spots = objects.map(() => new Map());

	for (let node = 0; node < nodes.length; node++) {
		if (!tally.self.samples[node])
			continue;

		const func = nodes.func[node];
		const { object, section, offset = 0, leftOut } = functions[func];

		if (leftOut || objects[object].kind !== 'module')
			continue;

		const list = spots[object].get(section) || [];

		list.push({ func, offset: offset + nodes.offset[node], period: tally.self.period[node] });
		spots[object].set(section, list);
	}
	return spots;
}

/** @param {Spot[]} spots */
function periodOf(spots) {
	return spots.reduce((sum, { period }) => sum + period, 0);
}

/**
 * The functions among some spots, heaviest first.
 * @param {Spot[]} spots
 */
function functionsOf(spots) {
	/** @type {Map<number, number>} */
	const periods = new Map();

	for (const { func, period } of spots)
		periods.set(func, (periods.get(func) || 0) + period);
	return Array.from(periods).sort((a, b) => b[1] - a[1]);
}

/** @param {Section} section */
function formatSectionSize({ size, exact }) {
	return (exact ? '' : '≤ ') +
		(size < 10240 ? `${formatCount(size)} B` : `${formatCount(size / 1024)} KiB`);
}

class ModuleMap {
	/**
	 * @param {Profile} profile
	 * @param {Tally} tally
	 * @param {(func: number) => void} choose
	 */
	constructor(profile, tally, choose) {
		this.profile = profile;
		this.tally = tally;
		this.choose = choose;
	}

	/**
	 * A section from end to end, with a bar wherever it was sampled.
	 * @param {Section} section
	 * @param {Spot[]} spots
	 */
	makeStrip({ name, size }, spots) {
		const count = Math.min(size, HEAT_BINS);
		/** @type {Spot[][]} */
		const bins = Array.from({ length: count }, () => []);
		const strip = make('div.strip');

		for (const spot of spots)
			bins[Math.min(Math.floor(spot.offset / size * count), count - 1)].push(spot);

		const peak = Math.max(...bins.map(periodOf));

		bins.forEach((bin, index) => {
			if (!bin.length)
				return;

			const bar = make('span');
			const funcs = functionsOf(bin);

			bar.style.cssText = `left:${100 * index / count}%;width:${100 / count}%;` +
				`--heat:${15 + 85 * periodOf(bin) / peak}%`;
			bar.addEventListener('click', () => this.choose(funcs[0][0]));
			giveTip(bar, () => [
				`${name}+0x${Math.ceil(index * size / count).toString(16)}`,
				...funcs.slice(0, 6).map(([func, period]) =>
					`${formatShare(this.tally.share(period))} ${this.profile.functions[func].name}`),
			]);
			strip.append(bar);
		});
		return strip;
	}

	/**
	 * @param {Section} section
	 * @param {Spot[]} spots
	 */
	makeSection(section, spots) {
		return make('tr',
			makeShareCell(this.tally.share(periodOf(spots))),
			make('td.name', section.name),
			make('td.number.faint', formatSectionSize(section)),
			make('td', this.makeStrip(section, spots)),
			make('td.name', ...functionsOf(spots).slice(0, 1).map(([func]) =>
				makeLink(this.profile.functions[func].name, () => this.choose(func)))));
	}

	/**
	 * @param {Module} module
	 * @param {Map<string | undefined, Spot[]>} spots
	 * @param {number} period
	 */
	makeModule({ object, loads, sections }, spots, period) {
		const binary = this.profile.objects[object];
		const cold = sections.filter(({ name }) => !spots.has(name));
		const loaded = loads.filter(load => load.loaded).length;
		const facts = make('td', make('details', make('summary', [
			loaded ? `${formatThings(loaded, 'load')} while recording` : 'loaded before',
			binary.buildId && `build ID ${binary.buildId}`,
			`${formatThings(cold.length, 'section')} without samples`,
		].filter(Boolean).join(' · ')), make('ul', ...cold.map(section =>
			make('li', `${formatSectionSize(section).padStart(11)} ${section.name}`)))));

		facts.setAttribute('colspan', '3');
		return make('tbody',
			make('tr.module-name', makeShareCell(this.tally.share(period)),
				make('td', makeObjectName(binary)), facts),
			...sections.filter(({ name }) => spots.has(name))
				.map(section => this.makeSection(section, spots.get(section.name) || [])));
	}

	draw() {
		const spots = spotsBySection(this.profile, this.tally);
		const weighed = this.profile.modules.map(module => ({
			module,
			period: periodOf(Array.from(spots[module.object].values()).flat()),
		}));

		byId('modules').hidden = byId('modules-link').hidden = !weighed.length;
		refill(byId('module-table'), weighed.sort((a, b) => b.period - a.period)
			.map(({ module, period }) => this.makeModule(module, spots[module.object], period)));
	}
}
