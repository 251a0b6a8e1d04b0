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
function makeSourceRow({ file, number, text, inlined }) {
	const cell = make('td', make('span.faint',
		`${inlined ? `↳ ${inlined}() ` : ''}${file}:${number}  `), text || '');

	cell.setAttribute('colspan', '2');
	return make(inlined ? 'tr.source.inlined' : 'tr.source', make('td'), make('td'), cell);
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
	const { self, total } = tally.byGroup(code.rows.length,
		node => nodes.func[node] === func ? rowAt(code, nodes.offset[node]) : -1);
	/** @type {{row: HTMLElement, period: number}[]} */
	const hot = [];
	const rows = code.rows.flatMap(([offset, text, line, inner], index) => {
		const [, , lineBefore, innerBefore] = code.rows[index - 1] || [];
		const shown = [];

		if (line && line !== lineBefore)
			shown.push(makeSourceRow(code.lines[line - 1]));
		if (inner && inner !== line && inner !== innerBefore)
			shown.push(makeSourceRow(code.lines[inner - 1]));
		shown.push(make('tr',
			makeShareCell(self.period[index] / (whole || 1)),
			makeShareCell(total.period[index] / (whole || 1)),
			make('td.number.faint', (code.vma + offset).toString(16)),
			make('td', text)));
		if (total.period[index])
			hot.push({ row: shown[shown.length - 1], period: total.period[index] });
		return shown;
	});

	refill(byId('code-rows'), rows);
	tourRows(hot.sort((a, b) => b.period - a.period).map(({ row }) => row));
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
