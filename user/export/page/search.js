// SPDX-License-Identifier: GPL-2.0

/** @typedef {(name: string, object: string | null) => boolean} Matcher */

/**
 * Names are full of dots and brackets, so a query is plain text unless it stands between slashes.
 * Plain text is looked for in "name [object]" and "object:name", whatever its case.
 * @param {string} query
 * @returns {Matcher | null} null for an empty query
 * @throws {SyntaxError} for a bad regular expression
 */
function matcherFor(query) {
	const text = query.trim();
	const wanted = text.toLowerCase();

	if (!text)
		return null;
	if (/^\/.+\/$/.test(text)) {
		const pattern = new RegExp(text.slice(1, -1));

		return name => pattern.test(name);
	}
	return (name, object) =>
		(object ? `${object}:${name} [${object}]` : name).toLowerCase().includes(wanted);
}
