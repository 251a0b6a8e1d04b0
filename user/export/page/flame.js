// SPDX-License-Identifier: GPL-2.0
/* Draws any tree as a flame graph, root first. Only frames that can be seen become elements. */

/**
 * @typedef {object} FlameTree
 * @property {Int32Array} parents node 0 is the root, and has -1
 * @property {(node: number) => number} width
 * @property {(node: number) => string} name
 * @property {(node: number) => string | null} object
 * @property {(node: number, frame: HTMLElement) => void} paint
 * @property {(node: number) => string[]} figures
 * @property {(node: number) => void} choose called when the reader zooms to a node
 */

const FRAME_HEIGHT = 18;
const FRAME_PIXELS_LEAST = 1.5;
const LABEL_PIXELS_LEAST = 24;

/**
 * @param {HTMLElement} frame
 * @param {number} depth
 * @param {number} left in pixels
 * @param {number} pixels
 */
function placeFrame(frame, depth, left, pixels) {
	frame.style.cssText = `top:${depth * FRAME_HEIGHT}px;left:${left}px;width:${pixels}px`;
	return frame;
}

class FlameGraph {
	/**
	 * @param {HTMLElement} element
	 * @param {FlameTree} tree
	 */
	constructor(element, tree) {
		this.element = element;
		this.tree = tree;
		this.pixels = 0;
		this.top = 0;
		this.cursor = 0;
		/** @type {Matcher | null} */
		this.matches = null;
		/** @type {Map<number, HTMLElement>} row by row, and from left to right */
		this.frames = new Map();
		this.firstChild = new Int32Array(0);
		this.nextSibling = new Int32Array(0);
		this.link();

		giveTip(element, event => this.describe(this.nodeAt(event)));
		element.addEventListener('click', event => this.zoom(this.nodeAt(event)));
		element.addEventListener('keydown', event => this.press(event));
		element.addEventListener('focusout', hideTip);
		addEventListener('resize', () => this.draw());
	}

	/** To be called when the tree has another shape. */
	link() {
		const { parents } = this.tree;

		this.top = this.cursor = 0;
		this.firstChild = new Int32Array(parents.length);
		this.nextSibling = new Int32Array(parents.length);
		for (let node = parents.length - 1; node > 0; node--) {
			this.nextSibling[node] = this.firstChild[parents[node]];
			this.firstChild[parents[node]] = node;
		}
	}

	/**
	 * By name, so that frames keep their order when the range changes.
	 * @param {number} node
	 */
	children(node) {
		const { name, width } = this.tree;
		const children = [];

		for (let child = this.firstChild[node]; child; child = this.nextSibling[child])
			if (width(child))
				children.push(child);
		return children.sort((a, b) => Number(name(a) > name(b)) - Number(name(a) < name(b)));
	}

	/** @param {Event} event */
	nodeAt(event) {
		const { node } = /** @type {HTMLElement} */ (event.target).dataset;

		return node ? Number(node) : -1;
	}

	/** @param {number} node */
	describe(node) {
		const { name, object, figures } = this.tree;

		if (node < 0)
			return [];
		return [object(node) ? `${name(node)} [${object(node)}]` : name(node), ...figures(node)];
	}

	/** @param {number} node */
	zoom(node) {
		if (node < 0)
			return;
		this.top = this.cursor = node;
		this.draw();
		this.tree.choose(node);
	}

	/** @param {KeyboardEvent} event */
	press(event) {
		const { parents, width } = this.tree;
		const depthOf = (/** @type {HTMLElement | undefined} */ frame) => frame && frame.style.top;
		const drawn = Array.from(this.frames.keys());
		const row = drawn.filter(node =>
			depthOf(this.frames.get(node)) === depthOf(this.frames.get(this.cursor)));
		/** @type {Record<string, number | undefined>} */
		const moves = {
			ArrowLeft: row[row.indexOf(this.cursor) - 1],
			ArrowRight: row[row.indexOf(this.cursor) + 1],
			ArrowUp: Math.max(parents[this.cursor], 0),
			ArrowDown: drawn.filter(node => parents[node] === this.cursor)
				.sort((a, b) => width(b) - width(a))[0],
		};

		if (event.key === 'Enter' || event.key === ' ')
			this.zoom(this.cursor);
		else if (event.key === 'Escape')
			this.zoom(0);
		else if (!(event.key in moves))
			return;
		event.preventDefault();

		const next = moves[event.key];
		const { left, bottom } = this.point(next === undefined ? this.cursor : next, true)
			.getBoundingClientRect();

		showTip(left, bottom - 14, this.describe(this.cursor));
	}

	/**
	 * Makes a frame the graph's one stop for the Tab key.
	 * @param {number} node
	 * @param {boolean} focus
	 */
	point(node, focus) {
		const frameOf = (/** @type {number} */ each) =>
			/** @type {HTMLElement} */ (this.frames.get(each));

		frameOf(this.cursor).tabIndex = -1;
		this.cursor = node;
		frameOf(node).tabIndex = 0;
		frameOf(node).setAttribute('aria-label', this.describe(node).join(', '));
		if (focus)
			frameOf(node).focus();
		return frameOf(node);
	}

	/**
	 * @param {number} node
	 * @param {number} depth
	 * @param {number} left in pixels
	 * @param {number} pixels
	 */
	addFrame(node, depth, left, pixels) {
		const { name, object, paint } = this.tree;
		const frame = placeFrame(make('div'), depth, left, pixels);

		frame.dataset.node = String(node);
		frame.setAttribute('role', 'treeitem');
		frame.setAttribute('aria-level', String(depth + 1));
		if (pixels >= LABEL_PIXELS_LEAST)
			frame.textContent = name(node);
		paint(node, frame);
		if (this.matches)
			frame.classList.add(node && this.matches(name(node), object(node)) ? 'hit' : 'miss');
		this.frames.set(node, frame);
		return frame;
	}

	/**
	 * Adds the frames of one row, and returns the next. Frames too narrow to draw leave a pale
	 * filler, since a gap would read as their caller's own time.
	 * @param {{node: number, left: number}[]} row
	 * @param {number} depth
	 * @param {number} scale
	 * @param {HTMLElement[]} fillers
	 */
	addRow(row, depth, scale, fillers) {
		const { width } = this.tree;
		const below = [];
		const fill = (/** @type {number} */ from, /** @type {number} */ until) => {
			if (until - from >= FRAME_PIXELS_LEAST)
				fillers.push(placeFrame(make('span'), depth + 1, from, until - from));
		};

		for (const { node, left } of row) {
			let next = left, drawn = left;

			this.addFrame(node, depth, left, width(node) * scale || this.pixels);
			for (const child of this.children(node)) {
				if (width(child) * scale >= FRAME_PIXELS_LEAST) {
					fill(drawn, next);
					below.push({ node: child, left: next });
					drawn = next + width(child) * scale;
				}
				next += width(child) * scale;
			}
			fill(drawn, next);
		}
		return below;
	}

	draw() {
		const { parents, width } = this.tree;
		const hadFocus = this.element.contains(document.activeElement);
		const outer = [];
		/** @type {HTMLElement[]} */
		const fillers = [];
		let depth = 0;

		this.pixels = this.element.clientWidth;
		while (this.top && !width(this.top))
			this.top = parents[this.top];
		for (let node = parents[this.top]; node >= 0; node = parents[node])
			outer.unshift(node);
		this.frames.clear();
		for (const node of outer)
			this.addFrame(node, depth++, 0, this.pixels).classList.add('outer');
		for (let row = [{ node: this.top, left: 0 }]; row.length; depth++)
			row = this.addRow(row, depth, this.pixels / (width(this.top) || 1), fillers);
		refill(this.element, [...this.frames.values(), ...fillers]);
		this.element.style.height = `${(depth + Math.sign(fillers.length)) * FRAME_HEIGHT}px`;
		if (!this.frames.has(this.cursor))
			this.cursor = this.top;
		this.point(this.cursor, hadFocus);
	}
}
