// SPDX-License-Identifier: GPL-2.0
/* One function's source lines and instructions. Shares here are of the function's own total. */

/**
 * @param {Code} code
 * @param {number} offset
 */
function rowAt({ rows }, offset) {
	let low = 0, high = rows.length;

	while (high - low > 1) {
		const middle = (low + high) >> 1;

		if (rows[middle][0] <= offset)
			low = middle;
		else
			high = middle;
	}
	return low;
}

/** @param {Line} line */
function makeSourceCell({ file, number, text, inlined }) {
	const cell = make(inlined ? 'td.source.inlined' : 'td.source', make('span.faint',
		`${inlined ? `↳ ${inlined}() ` : ''}${file}:${number}  `), text || '');

	cell.setAttribute('colspan', '2');
	return cell;
}

/**
 * A row of the listing: its cells but for the figures, and its group in those, or -1.
 * @typedef {{cells: HTMLElement[], group: number}} Entry
 */

/**
 * Each instruction, after its source lines where they change.
 * @param {Code} code
 * @returns {Entry[]}
 */
function instructionEntries({ rows, lines, vma }) {
	return rows.flatMap(([offset, text, line, inner], group) => {
		const [, , lineBefore, innerBefore] = rows[group - 1] || [];
		const changed = [line !== lineBefore && line, inner !== line && inner !== innerBefore && inner];

		return [
			...changed.flatMap(each => each ? [{ cells: [makeSourceCell(lines[each - 1])], group: -1 }] : []),
			{ cells: [make('td.number.faint', (vma + offset).toString(16)), make('td', text)], group },
		];
	});
}

/**
 * The function's own lines, each with all that was inlined into it.
 * @param {Code} code
 * @returns {Entry[]}
 */
function lineEntries({ rows, lines }) {
	const groups = new Set(rows.map(([, , line]) => line));
	const known = Array.from(groups).filter(Boolean).sort((a, b) =>
		lines[a - 1].file.localeCompare(lines[b - 1].file) || lines[a - 1].number - lines[b - 1].number);

	return [
		...known.map(group => ({ cells: [makeSourceCell(lines[group - 1])], group })),
		...groups.has(0) ? [{ cells: [make('td.faint', 'no line')], group: 0 }] : [],
	];
}

/**
 * Scrolls to the first row, and lets the button go round the others.
 * @param {HTMLElement[]} rows
 */
function tourRows(rows) {
	const pane = byId('code');
	let visits = 0;
	const visit = () => {
		const row = rows[visits++ % rows.length];

		rows.forEach(each => each.classList.toggle('chosen', each === row));
		pane.scrollTop = row ? row.offsetTop - pane.clientHeight / 2 : 0;
	};

	byId('next-hot').onclick = visit;
	visit();
}

/**
 * @param {Profile} profile
 * @param {Tally} tally
 * @param {number} func
 * @param {Code} code
 * @param {number} whole the function's total
 */
function drawListing({ nodes }, tally, func, code, whole) {
	const byLine = code.lines.length && inputById('by-line').checked;
	const groupAt = (/** @type {number} */ row) => byLine ? code.rows[row][2] : row;
	const { self, total } = tally.byGroup(code.rows.length + code.lines.length,
		node => nodes.func[node] === func ? groupAt(rowAt(code, nodes.offset[node])) : -1);
	const rows = (byLine ? lineEntries(code) : instructionEntries(code)).map(({ cells, group }) => ({
		row: make('tr', makeShareCell(self.period[group] / whole), makeShareCell(total.period[group] / whole),
			...cells),
		period: total.period[group],
	}));

	byId('code').classList.toggle('by-line', Boolean(byLine));
	refill(byId('code-rows'), rows.map(({ row }) => row));
	tourRows(rows.filter(({ period }) => period).sort((a, b) => b.period - a.period).map(({ row }) => row));
}

/**
 * @param {Profile} profile
 * @param {Tally} tally
 * @param {number} func
 * @param {number} whole the function's total
 */
function drawCode(profile, tally, func, whole) {
	const { code, codeMissing } = profile.functions[func];

	byId('code').hidden = byId('next-hot').hidden = !code;
	byId('by-line-label').hidden = !code || !code.lines.length;
	if (!code) {
		byId('code-note').textContent = codeMissing ?
			'Neither the capture nor a file with the same build ID had this code.' :
			'The page has code for the hottest functions, marked { }. --annotate shows others.';
		return;
	}
	byId('code-note').textContent = 'Shares of its total.' +
		(code.rows.some(row => row[1].includes('?')) ? ' A ? hides a kernel address.' : '') +
		(code.lines.length ? '' : ' No source lines were found.');
	drawListing(profile, tally, func, code, whole);
}
