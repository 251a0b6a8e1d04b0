// SPDX-License-Identifier: GPL-2.0
/* Adds samples up. Shares are shares of periods, as in the text reports. */

/**
 * What the reader has chosen.
 * @typedef {object} Choice
 * @property {number} event
 * @property {number} from a step
 * @property {number} until the step after the last
 * @property {boolean} idle the idle task counts
 * @property {Matcher | null} matches
 * @property {number} func the one shown in detail, or -1
 */

/** Samples and their periods, by any number. */
class Weights {
	/** @param {number} length */
	constructor(length) {
		this.samples = new Float64Array(length);
		this.period = new Float64Array(length);
	}

	/**
	 * @param {number} index
	 * @param {Weights} other
	 * @param {number} otherIndex
	 */
	add(index, other, otherIndex) {
		this.samples[index] += other.samples[otherIndex];
		this.period[index] += other.period[otherIndex];
	}

	/**
	 * Each with all that lies below it in a tree.
	 * @param {Int32Array} parents
	 */
	totals(parents) {
		const totals = new Weights(parents.length);

		for (let node = parents.length - 1; node >= 0; node--) {
			totals.add(node, this, node);
			if (parents[node] >= 0)
				totals.add(parents[node], totals, node);
		}
		return totals;
	}
}

/**
 * Whether no caller of a node is in the node's group: recursion must count once.
 * @param {Nodes} nodes
 * @param {number} node
 * @param {(node: number) => number} groupOf
 */
function isOutermost(nodes, node, groupOf) {
	const group = groupOf(node);

	for (let caller = nodes.parent[node]; caller >= 0; caller = nodes.parent[caller])
		if (groupOf(caller) === group)
			return false;
	return true;
}

/** The chosen samples, by node. */
class Tally {
	/**
	 * @param {Profile} profile
	 * @param {Choice} choice
	 */
	constructor(profile, choice) {
		const { nodes, tasks } = profile;

		this.nodes = nodes;
		this.event = profile.events[choice.event];
		this.self = new Weights(nodes.length);
		this.samples = 0;
		/** What counts as 100%. */
		this.period = 0;
		for (const { event, step, counts } of profile.cells) {
			if (event !== choice.event || step < choice.from || step >= choice.until)
				continue;
			for (let i = 0; i < counts.length; i += 3) {
				if (!choice.idle && tasks[nodes.task[counts[i]]].idle)
					continue;
				this.self.samples[counts[i]] += counts[i + 1];
				this.self.period[counts[i]] += counts[i + 2];
				this.samples += counts[i + 1];
				this.period += counts[i + 2];
			}
		}
		this.total = this.self.totals(nodes.parent);
	}

	/**
	 * @param {number} count of groups
	 * @param {(node: number) => number} groupOf -1 for none
	 */
	byGroup(count, groupOf) {
		const self = new Weights(count), total = new Weights(count);

		for (let node = 0; node < this.nodes.length; node++) {
			const group = this.total.samples[node] ? groupOf(node) : -1;

			if (group < 0)
				continue;
			self.add(group, this.self, node);
			if (isOutermost(this.nodes, node, groupOf))
				total.add(group, this.total, node);
		}
		return { self, total };
	}

	/** @param {number} period */
	share(period) {
		return this.period ? period / this.period : 0;
	}
}

/**
 * By node: whether a match is on its stack.
 * @param {Profile} profile
 * @param {Matcher} matches
 */
function nodesUnderMatch(profile, matches) {
	const { nodes } = profile;
	const funcs = profile.functions.map(({ name }, func) =>
		matches(name, objectOf(profile, func).name));
	const under = new Uint8Array(nodes.length);

	for (let node = 0; node < nodes.length; node++)
		under[node] = Number(nodes.func[node] < 0 ?
			matches(profile.tasks[nodes.task[node]].name, null) :
			under[nodes.parent[node]] || funcs[nodes.func[node]]);
	return under;
}
