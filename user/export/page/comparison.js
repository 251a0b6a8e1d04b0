// SPDX-License-Identifier: GPL-2.0

/**
 * The differential flame graph. It covers the whole of both sides, whatever the range.
 * @param {Profile} profile
 * @param {Comparison} comparison
 */
function startComparison(profile, { event, bases, frames }) {
	const sides = inputById('widths');
	const figure = (/** @type {number} */ period) => formatPeriod(profile.events[event], period);
	const change = (/** @type {number} */ base, /** @type {number} */ now) => {
		const percent = base ? ` (${now < base ? '−' : '+'}${formatShare(Math.abs(now / base - 1))})` : '';

		return `${figure(base)} → ${figure(now)}${percent}`;
	};
	const graph = new FlameGraph(byId('comparison-graph'), {
		parents: Int32Array.from(frames, ({ parent }, node) => node ? parent : -1),
		width: node => (sides.value === 'new' ? 0 : frames[node].base) +
			(sides.value === 'base' ? 0 : frames[node].new),
		name: node => frames[node].name,
		object: node => frames[node].object,
		figures: node => [
			`total ${change(frames[node].base, frames[node].new)}`,
			`self ${change(frames[node].baseSelf, frames[node].newSelf)}`,
		],
		paint(node, frame) {
			const { heat } = frames[node];

			frame.className = heat > 0 ? 'more' : heat < 0 ? 'less' : 'same';
			frame.style.setProperty('--heat', `${Math.abs(heat)}%`);
		},
		choose() {},
	});

	byId('comparison').hidden = byId('comparison-link').hidden = false;
	byId('comparison-facts').textContent = `${bases.join(', ')} → ` +
		`${profile.inputs.map(({ name }) => name).join(', ')}: ` +
		`${change(frames[0].base, frames[0].new)} of ${profile.events[event].name} in a whole run`;
	sides.addEventListener('change', () => graph.draw());
	return graph;
}
