// SPDX-License-Identifier: GPL-2.0
/** The chosen samples by task and function, as a FlameTree. */
class StackTree {
	/**
	 * @param {Profile} profile
	 * @param {(func: number) => void} chooseFunction
	 */
	constructor(profile, chooseFunction) {
		this.profile = profile;
		this.parents = new Int32Array(0);
		/** @type {number[]} by frame: one of the profile's nodes that it stands for */
		this.examples = [];
		this.frameOf = new Int32Array(profile.nodes.length);
		this.self = this.total = new Weights(0);
		/** @type {Tally | null} */
		this.tally = null;
		this.fold(true);

		this.width = (/** @type {number} */ frame) => this.total.period[frame];
		this.name = (/** @type {number} */ frame) => {
			if (this.func(frame) >= 0)
				return profile.functions[this.func(frame)].name;
			return frame ? profile.tasks[profile.nodes.task[this.examples[frame]]].name : 'all';
		};
		this.object = (/** @type {number} */ frame) =>
			this.func(frame) < 0 ? null : objectOf(profile, this.func(frame)).name;
		this.figures = (/** @type {number} */ frame) =>
			[this.figure('total', this.total, frame), this.figure('self', this.self, frame)];
		this.paint = (/** @type {number} */ frame, /** @type {HTMLElement} */ element) => {
			const func = this.func(frame);

			element.className = func < 0 ? 'task' : objectOf(profile, func).kind;
			element.style.setProperty('--shade', String(Math.max(func, 0) * 5 % 8));
		};
		this.choose = (/** @type {number} */ frame) => {
			if (this.func(frame) >= 0)
				chooseFunction(this.func(frame));
		};
	}

	/** @param {number} frame */
	func(frame) {
		return frame ? this.profile.nodes.func[this.examples[frame]] : -1;
	}

	/**
	 * @param {string} title
	 * @param {Weights} weights
	 * @param {number} frame
	 */
	figure(title, { samples, period }, frame) {
		const tally = /** @type {Tally} */ (this.tally);

		return `${title} ${formatShare(tally.share(period[frame]))}, ` +
			`${formatPeriod(tally.event, period[frame])}, ${formatThings(samples[frame], 'sample')}`;
	}

	/**
	 * Merges the nodes of each function's instructions.
	 * @param {boolean} byTask
	 */
	fold(byTask) {
		const { nodes, functions } = this.profile;
		/** @type {Map<number, number>} */
		const known = new Map();
		const parents = [-1];

		this.examples = [-1];
		for (let node = 0; node < nodes.length; node++) {
			const isTask = nodes.func[node] < 0;
			const parent = isTask ? 0 : this.frameOf[nodes.parent[node]];
			const key = isTask ? -1 - node : parent * functions.length + nodes.func[node];
			let frame = isTask && !byTask ? 0 : known.get(key);

			if (frame === undefined) {
				frame = parents.push(parent) - 1;
				this.examples.push(node);
				known.set(key, frame);
			}
			this.frameOf[node] = frame;
		}
		this.parents = Int32Array.from(parents);
	}

	/** @param {Tally} tally */
	weigh(tally) {
		const { nodes, functions } = this.profile;

		this.tally = tally;
		this.self = new Weights(this.parents.length);
		for (let node = 0; node < nodes.length; node++)
			if (tally.self.samples[node] && !functions[nodes.func[node]].leftOut)
				this.self.add(this.frameOf[node], tally.self, node);
		this.total = this.self.totals(this.parents);
	}
}
