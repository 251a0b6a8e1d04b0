// SPDX-License-Identifier: GPL-2.0
/* Elements, figures and the tooltip. Names only ever become text nodes, never markup. */

/** @param {string} id */
function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
function inputById(id) {
	return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} tag with its classes: "td.number.faint"
 * @param {...(Node | string)} children
 */
function make(tag, ...children) {
	const [name, ...classes] = tag.split('.');
	const element = document.createElement(name);

	element.classList.add(...classes);
	element.append(...children);
	return element;
}

/**
 * Replaces an element's content, and leaves the keyboard's focus on the button of the same text.
 * @param {HTMLElement} element
 * @param {HTMLElement[]} children
 */
function refill(element, children) {
	const focused = element.contains(document.activeElement) && document.activeElement;
	const fragment = document.createDocumentFragment();

	children.forEach(child => fragment.append(child));
	element.replaceChildren(fragment);
	if (focused) {
		const buttons = Array.from(element.querySelectorAll('button'));
		const heir = buttons.find(each => each.textContent === focused.textContent) || buttons[0];

		if (heir)
			heir.focus({ preventScroll: true });
	}
}

/**
 * @param {string} text
 * @param {() => void} action
 */
function makeLink(text, action) {
	const button = make('button.link', text);

	button.title = text;
	button.addEventListener('click', action);
	return button;
}

/** @param {Binary} object */
function makeObjectName(object) {
	const name = make(`span.key.${object.kind}`, object.name || 'no object');

	name.title = object.name || '';
	return name;
}

/**
 * A table cell with a percentage and its bar; blank for nothing at all.
 * @param {number} share
 */
function makeShareCell(share) {
	const cell = make('td.number.share', share ? formatShare(share) : '');

	cell.style.setProperty('--share', `${100 * share}%`);
	return cell;
}

const COUNTS = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });

/** @param {number} count */
function formatCount(count) {
	return COUNTS.format(count);
}

/**
 * @param {number} count
 * @param {string} thing
 */
function formatThings(count, thing) {
	return `${formatCount(count)} ${thing}${count === 1 ? '' : 's'}`;
}

/** @param {number} share */
function formatShare(share) {
	return `${(100 * share).toFixed(2)}%`;
}

/** @param {number} ns */
function formatDuration(ns) {
	if (ns >= 1e9)
		return `${(ns / 1e9).toFixed(2)} s`;
	return ns >= 1e6 || !ns ? `${(ns / 1e6).toFixed(1)} ms` : `${(ns / 1e3).toFixed(0)} µs`;
}

/**
 * Seconds since the start, as --time takes them.
 * @param {number} ns
 */
function formatMoment(ns) {
	return String(Math.round(ns / 1e3) / 1e6);
}

/**
 * @param {SampledEvent} event
 * @param {number} period
 */
function formatPeriod(event, period) {
	return event.isTime ? formatDuration(period) : formatCount(period);
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
function clamp(value, least, most) {
	return Math.min(Math.max(value, least), most);
}

/**
 * How far across an element the pointer is, from 0 to 1.
 * @param {Element} element
 * @param {MouseEvent} event
 */
function shareAcross(element, event) {
	const { left, width } = element.getBoundingClientRect();

	return clamp((event.clientX - left) / width, 0, 1);
}

/**
 * @param {number} x
 * @param {number} y
 * @param {string[]} lines the first is its heading; none hide it
 */
function showTip(x, y, lines) {
	const tip = byId('tip');

	tip.hidden = !lines.length;
	tip.replaceChildren(...lines.map(line => make('div', line)));
	tip.style.left = `${Math.max(0, Math.min(x + 12, innerWidth - tip.offsetWidth - 20))}px`;
	tip.style.top = `${y + 20 + tip.offsetHeight < innerHeight ? y + 20 : y - 24 - tip.offsetHeight}px`;
}

function hideTip() {
	byId('tip').hidden = true;
}

/**
 * @param {HTMLElement} element
 * @param {(event: MouseEvent) => string[]} describe
 */
function giveTip(element, describe) {
	element.addEventListener('mousemove',
		event => showTip(event.clientX, event.clientY, describe(event)));
	element.addEventListener('mouseleave', hideTip);
}
