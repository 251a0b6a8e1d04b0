// SPDX-License-Identifier: GPL-2.0
/* Zoom and search for the SVG, whose frames come depth first. */

function startPicture() {
	const LETTER_WIDTH = 6.7;
	const PADDING = 3;
	const INVITATION = 'Search (/)';
	const part = (/** @type {string} */ selector) =>
		/** @type {SVGSVGElement} */ (document.querySelector(selector));
	const frames = Array.from(document.querySelectorAll('svg.frame'), element => ({
		element,
		left: Number(element.getAttribute('data-left')),
		width: Number(element.getAttribute('data-width')),
		y: Number(element.getAttribute('y')),
		name: element.getAttribute('data-name') || '',
		object: element.getAttribute('data-object'),
	}));
	let query = '';

	/** @param {typeof frames[0]} top */
	function zoom(top) {
		const pixels = part('#frames').width.baseVal.value;

		for (const { element, left, width, y, name } of frames) {
			const outer = y > top.y;
			const share = outer ? 1 : width / top.width;
			const room = Math.floor((share * pixels - 2 * PADDING) / LETTER_WIDTH);
			const letters = Array.from(name);

			element.classList.toggle('outer', outer);
			element.classList.toggle('outside',
				left >= top.left + top.width || left + width <= top.left);
			element.setAttribute('x', `${outer ? 0 : 100 * (left - top.left) / top.width}%`);
			element.setAttribute('width', `${100 * share}%`);
			element.children[2].textContent = room < 3 ? '' :
				letters.length <= room ? name : `${letters.slice(0, room - 1).join('')}…`;
		}
	}

	/** @param {Matcher | null} matches */
	function mark(matches) {
		let matched = 0, covered = 0;

		for (const { element, left, width, name, object } of frames) {
			const hit = !matches || matches(name, object);

			element.classList.toggle('unmatched', !hit);
			if (hit && left >= covered) {
				matched += width;
				covered = left + width;
			}
		}
		part('#search').textContent = !matches ? INVITATION :
			`${query}: ${(100 * matched / frames[0].width).toFixed(2)}% of the width`;
	}

	function search() {
		query = prompt('Search for text, or a /regular expression/', query) || '';
		try {
			mark(matcherFor(query));
		} catch (error) {
			part('#search').textContent = String(error);
		}
	}

	if (!frames.length)
		return;
	for (const frame of frames) {
		frame.element.addEventListener('click', () => zoom(frame));
		frame.element.addEventListener('mouseenter', () => {
			part('#status').textContent = frame.element.children[0].textContent;
		});
	}
	part('#search').textContent = INVITATION;
	part('#search').addEventListener('click', search);
	document.addEventListener('keydown', event => {
		if (event.key === '/') {
			event.preventDefault();
			search();
		} else if (event.key === 'Escape') {
			zoom(frames[0]);
			mark(null);
		}
	});
}

startPicture();
