// SPDX-License-Identifier: GPL-2.0
/* Activity over time, by kind of code and by CPU, with the modules' lives. It sets the range. */

/** From the bottom up. */
const LAYERS = ['module', 'generated', 'kernel', 'user', 'unknown', 'idle'];
const SAMPLES_PER_COLUMN = 12;
const COLUMNS_LEAST = 60;
const CPU_LANES_MOST = 16;

class Timeline {
	/**
	 * @param {Profile} profile
	 * @param {Choice} choice
	 * @param {(from: number, until: number) => void} select
	 */
	constructor(profile, choice, select) {
		this.profile = profile;
		this.choice = choice;
		this.select = select;
		/** Steps in a column, so that each has enough samples to mean something. */
		this.stride = 1;
		/** @type {Float64Array[]} periods by layer and column */
		this.layers = [];
		this.layerOf = Uint8Array.from(profile.nodes.func, (func, node) => {
			const kind = func < 0 ? 'unknown' : objectOf(profile, func).kind;
			const idle = kind === 'kernel' && profile.tasks[profile.nodes.task[node]].idle;

			return LAYERS.indexOf(idle ? 'idle' : kind);
		});
		this.drawAxis();
		this.drawLives();
		this.followPointer(byId('activity'));
		this.followPointer(byId('cpu-lanes'));
		this.followKeys();
		giveTip(byId('activity'), event => this.describe(shareAcross(byId('activity'), event)));
	}

	/** @param {number} ns */
	stepAt(ns) {
		return clamp((ns - this.profile.firstNs) / this.profile.stepNs, 0, this.profile.steps);
	}

	/** @param {number} step */
	momentAt(step) {
		return formatMoment(this.profile.firstNs + step * this.profile.stepNs);
	}

	/**
	 * @param {HTMLElement} element
	 * @param {number} from
	 * @param {number} until
	 */
	place(element, from, until) {
		element.style.left = `${100 * from / this.profile.steps}%`;
		element.style.width = `${100 * (until - from) / this.profile.steps}%`;
		return element;
	}

	/**
	 * Selects all the steps that a stretch of time touches.
	 * @param {number} fromNs
	 * @param {number} untilNs
	 */
	selectTime(fromNs, untilNs) {
		const from = Math.min(Math.floor(this.stepAt(fromNs)), this.profile.steps - 1);

		this.select(from, Math.max(Math.ceil(this.stepAt(untilNs)), from + 1));
	}

	/** @param {HTMLElement} plot */
	followPointer(plot) {
		const { steps } = this.profile;
		const stepOf = (/** @type {MouseEvent} */ event) =>
			Math.round(shareAcross(plot, event) * steps);
		let anchor = 0;

		plot.addEventListener('pointerdown', event => {
			anchor = stepOf(event);
			plot.setPointerCapture(event.pointerId);
		});
		plot.addEventListener('pointermove', event => {
			if (plot.hasPointerCapture(event.pointerId))
				this.shade(Math.min(anchor, stepOf(event)), Math.max(anchor, stepOf(event)));
		});
		plot.addEventListener('pointerup', event => {
			if (!plot.hasPointerCapture(event.pointerId))
				return;
			if (anchor === stepOf(event))
				this.select(0, steps);
			else
				this.select(Math.min(anchor, stepOf(event)), Math.max(anchor, stepOf(event)));
		});
		plot.addEventListener('pointercancel', () => this.showRange());
	}

	followKeys() {
		const { steps } = this.profile;
		const ends = [inputById('from'), inputById('until')];

		for (const end of ends)
			end.addEventListener('change', () => {
				const [from, until] = ends.map(({ value }) =>
					Math.round(parseFloat(value.replace(',', '.')) * 1e9));

				this.selectTime(from || 0, isNaN(until) ? Infinity : until);
			});
		byId('whole').addEventListener('click', () => this.select(0, steps));
		byId('activity').addEventListener('keydown', event => {
			const { from, until } = this.choice;
			const way = Number(event.key === 'ArrowRight') - Number(event.key === 'ArrowLeft');
			const hop = way * Math.ceil(steps / 50);
			const shift = clamp(hop, -from, steps - until);

			if (event.key === 'Escape')
				this.select(0, steps);
			else if (!way)
				return;
			else if (event.shiftKey)
				this.select(from, clamp(until + hop, from + 1, steps));
			else if (until - from === steps)
				this.select(0, Math.ceil(steps / 10));
			else
				this.select(from + shift, until + shift);
			event.preventDefault();
		});
	}

	/**
	 * @param {number} from
	 * @param {number} until
	 */
	shade(from, until) {
		byId('range').hidden = until - from === this.profile.steps;
		this.place(byId('range'), from, until);
		inputById('from').value = this.momentAt(from);
		inputById('until').value = this.momentAt(until);
	}

	showRange() {
		this.shade(this.choice.from, this.choice.until);
		inputById('whole').disabled = byId('range').hidden;
	}

	drawAxis() {
		const { firstNs, stepNs, steps, inputs } = this.profile;
		const power = 10 ** Math.floor(Math.log10(steps * stepNs / 10));
		const gap = power * ([1, 2, 5].find(each => each * power * 12 > steps * stepNs) || 10);

		for (let ns = Math.ceil(firstNs / gap) * gap; this.stepAt(ns) < steps * 0.97; ns += gap)
			byId('axis').append(this.place(make('span', `${formatMoment(ns)} s`),
				this.stepAt(ns), this.stepAt(ns + gap)));
		if (inputs.length > 1)
			byId('lives').append(make('div.lane', make('span', 'Captures'), make('div',
				...inputs.map(({ name, startNs, endNs }) =>
					this.makeSpan('input', startNs, endNs, [name])))));
	}

	/**
	 * A stretch of time that a click selects.
	 * @param {string} style
	 * @param {number} fromNs
	 * @param {number} untilNs
	 * @param {string[]} lines
	 */
	makeSpan(style, fromNs, untilNs, lines) {
		const span = this.place(make(`button.${style}`), this.stepAt(fromNs), this.stepAt(untilNs));

		span.setAttribute('aria-label', lines.join(', '));
		span.addEventListener('click', () => this.selectTime(fromNs, untilNs));
		giveTip(span, () => lines);
		return span;
	}

	/**
	 * @param {string} name
	 * @param {Load} load
	 */
	makeLoad(name, { sinceNs, untilNs, initUntilNs, loaded, unloaded, failed }) {
		const life = this.makeSpan(unloaded ? 'life.ended' : 'life', sinceNs, untilNs, [
			name,
			loaded ? `loaded at ${formatMoment(sinceNs)} s` : 'loaded before',
			unloaded ? `unloaded at ${formatMoment(untilNs)} s` : 'not seen to unload',
		]);

		if (initUntilNs === undefined)
			return [life];
		return [life, this.makeSpan(failed ? 'init.failed' : 'init', sinceNs, initUntilNs, [
			`${name}: ${failed ? 'failed init' : 'init'}`,
			`${formatDuration(initUntilNs - sinceNs)} from ${formatMoment(sinceNs)} s`,
		])];
	}

	drawLives() {
		for (const { object, loads } of this.profile.modules) {
			const name = this.profile.objects[object].name || '';
			const lane = make('div');

			if (!loads.some(load => load.unloaded || load.initUntilNs !== undefined))
				continue;
			loads.forEach(load => lane.append(...this.makeLoad(name, load)));
			byId('lives').append(make('div.lane', make('span', name), lane));
			byId('lives-key').hidden = false;
		}
	}

	/**
	 * Periods by group and column.
	 * @param {Slice[]} slices
	 * @param {(key: number) => number} groupOf -1 for none
	 */
	columnsOf(slices, groupOf) {
		/** @type {Float64Array[]} */
		const groups = [];

		for (const { event, step, counts } of slices)
			for (let i = 0; event === this.choice.event && i < counts.length; i += 3) {
				const group = groupOf(counts[i]);

				if (group < 0)
					continue;
				if (!groups[group])
					groups[group] = new Float64Array(this.columns());
				groups[group][Math.floor(step / this.stride)] += counts[i + 2];
			}
		return groups;
	}

	columns() {
		return Math.ceil(this.profile.steps / this.stride);
	}

	/**
	 * A column's period per nanosecond. The last column may be short.
	 * @param {number} period
	 * @param {number} column
	 */
	rate(period, column) {
		const { steps, stepNs } = this.profile;

		return period / stepNs / Math.min(this.stride, steps - column * this.stride);
	}

	/** @param {number} rate */
	formatRate(rate) {
		if (this.profile.events[this.choice.event].isTime)
			return `${rate.toFixed(rate < 10 ? 1 : 0)} CPUs`;
		return `${(rate * 1e9).toLocaleString('en-US', { notation: 'compact' })}/s`;
	}

	/** @param {number} across */
	describe(across) {
		const column = Math.min(Math.floor(across * this.profile.steps / this.stride),
			this.columns() - 1);
		const until = Math.min((column + 1) * this.stride, this.profile.steps);
		const event = this.profile.events[this.choice.event];

		return [
			`${this.momentAt(column * this.stride)} to ${this.momentAt(until)} s`,
			...this.layers.flatMap((periods, layer) => periods[column] ?
				[`${LAYERS[layer]}: ${formatPeriod(event, periods[column])}`] : []),
		];
	}

	/**
	 * @param {string} style
	 * @param {number[]} heights by column, from 0 to 1
	 */
	makeArea(style, heights) {
		const area = document.createElementNS(byId('areas').namespaceURI, 'path');
		const outline = heights.map((height, column) =>
			`V${(1 - height).toFixed(3)}H${(column + 1) * this.stride / this.profile.steps}`);

		area.setAttribute('class', style);
		area.setAttribute('d', `M0 1${outline.join('')}V1Z`);
		return area;
	}

	/** @param {Uint8Array | null} matched by node */
	drawActivity(matched) {
		const { cells, nodes, tasks, functions } = this.profile;
		const counts = (/** @type {number} */ node) => !functions[nodes.func[node]].leftOut &&
			(this.choice.idle || !tasks[nodes.task[node]].idle);
		let sums = new Array(this.columns()).fill(0);

		this.layers = this.columnsOf(cells, node => counts(node) ? this.layerOf[node] : -1);

		const stacked = this.layers.flatMap((periods, layer) => {
			sums = sums.map((sum, column) => sum + this.rate(periods[column], column));
			return [{ style: LAYERS[layer], rates: sums }];
		}).reverse();
		const peak = Math.max(...sums);

		if (matched)
			this.columnsOf(cells, node => counts(node) && matched[node] ? 0 : -1).forEach(periods =>
				stacked.push({
					style: 'matched',
					rates: Array.from(periods, (period, column) => this.rate(period, column)),
				}));
		byId('areas').replaceChildren(...stacked.map(({ style, rates }) =>
			this.makeArea(style, rates.map(rate => rate / (peak || 1)))));
		byId('activity').classList.toggle('searching', Boolean(matched));
		byId('peak').textContent = this.formatRate(peak);
	}

	/** Neighbouring CPUs share a lane if there are many. */
	drawCpus() {
		const { cpus, events } = this.profile;
		const highest = cpus.reduce((most, { counts }) => Math.max(most, counts[counts.length - 3]), 0);
		const sharing = Math.ceil((highest + 1) / CPU_LANES_MOST);
		const lanes = this.columnsOf(cpus, cpu => Math.floor(cpu / sharing))
			.map(periods => Array.from(periods, (period, column) => this.rate(period, column)));
		const full = events[this.choice.event].isTime ? sharing :
			lanes.reduce((most, rates) => Math.max(most, ...rates), 0);

		refill(byId('cpu-lanes'), lanes.flatMap((rates, lane) => {
			const plot = /** @type {Element} */ (byId('areas').cloneNode());
			const first = lane * sharing;

			plot.removeAttribute('id');
			plot.append(this.makeArea('busy', rates.map(rate => Math.min(rate / (full || 1), 1))));
			return [make('div.lane', make('span',
				sharing > 1 ? `CPU ${first}–${first + sharing - 1}` : `CPU ${first}`), plot)];
		}));
	}

	/** @param {Uint8Array | null} matched by node */
	draw(matched) {
		const { steps, events } = this.profile;
		const columns = Math.max(events[this.choice.event].samples / SAMPLES_PER_COLUMN, COLUMNS_LEAST);

		this.stride = Math.ceil(steps / columns);
		this.drawActivity(matched);
		this.drawCpus();
	}
}
