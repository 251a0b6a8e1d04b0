// SPDX-License-Identifier: GPL-2.0
/* What the html_*.c files write, and how its tables unpack. */

/** @typedef {'unknown' | 'kernel' | 'module' | 'generated' | 'user'} Kind */
/** @typedef {{name: string | null, kind: Kind, buildId: string | null}} Binary */
/** @typedef {{name: string, idle: boolean}} Task */
/** @typedef {{name: string, size: number, exact: boolean, code: boolean}} Section */
/** @typedef {{file: string, number: number, text: string | null, inlined?: string}} Line */

/**
 * @typedef {object} Code
 * @property {number} vma
 * @property {Line[]} lines
 * @property {[offset: number, text: string, line: number, innerLine: number][]} rows
 *	Lines count from 1. The inner one differs if the instruction was inlined.
 */

/**
 * @typedef {object} Func
 * @property {string} name
 * @property {number} object
 * @property {string} [section]
 * @property {number} [offset] in the section
 * @property {boolean} [marker] stands for frames that are not known
 * @property {boolean} [leftOut] by --object or --symbol
 * @property {boolean} [codeMissing]
 * @property {Code} [code]
 */

/**
 * @typedef {object} Load
 * @property {number} sinceNs
 * @property {number} untilNs
 * @property {number} [initUntilNs]
 * @property {boolean} loaded during the recording
 * @property {boolean} unloaded
 * @property {boolean} failed
 */

/** @typedef {{object: number, loads: Load[], sections: Section[]}} Module */

/**
 * @typedef {object} Input
 * @property {string} name
 * @property {string | null} command
 * @property {string | null} kernel
 * @property {string | null} arch
 * @property {string | null} cpuModel
 * @property {number} cpus
 * @property {number} unixMs
 * @property {number} startNs on the timeline
 * @property {number} endNs
 */

/**
 * @typedef {object} SampledEvent
 * @property {string} name
 * @property {boolean} isTime
 * @property {number} samples
 * @property {number} recorded before any filter
 * @property {number} typicalPeriod
 */

/**
 * @typedef {object} ComparedFrame
 * @property {number} parent
 * @property {string} name
 * @property {string | null} object
 * @property {number} base
 * @property {number} new
 * @property {number} baseSelf
 * @property {number} newSelf
 * @property {number} heat from -100 to 100
 */

/** @typedef {{event: number, bases: string[], frames: ComparedFrame[]}} Comparison */

/**
 * @typedef {object} Data
 * @property {string} version
 * @property {Input[]} inputs
 * @property {string[]} notes
 * @property {string[]} filters
 * @property {number} limit --percent-limit, in parts per million
 * @property {SampledEvent[]} events
 * @property {Binary[]} objects
 * @property {Func[]} functions
 * @property {Task[]} tasks
 * @property {Module[]} modules
 * @property {Comparison} [comparison]
 * @property {number} firstNs
 * @property {number} stepNs
 * @property {number} steps
 * @property {string} sites
 * @property {string} nodes
 * @property {string} cells
 * @property {string} cpus
 */

/**
 * The counts of one event in one step, by node or by CPU.
 * @typedef {object} Slice
 * @property {number} event
 * @property {number} step
 * @property {Float64Array} counts a key, its samples and their period; then the next key
 */

/**
 * The forest of stacks, instruction by instruction. A parent comes before its children.
 * @typedef {object} Nodes
 * @property {number} length
 * @property {Int32Array} parent -1 for a task
 * @property {Int32Array} func -1 for a task
 * @property {Int32Array} task
 * @property {Float64Array} offset in the function
 */

/** @typedef {{nodes: Nodes, cells: Slice[], cpus: Slice[]}} Tables */
/** @typedef {Omit<Data, keyof Tables> & Tables} Profile */

/** @param {string} text deflated LEB128 numbers, in base 64 */
async function unpackNumbers(text) {
	const binary = atob(text);
	const deflated = new Uint8Array(binary.length);

	for (let i = 0; i < binary.length; i++)
		deflated[i] = binary.charCodeAt(i);

	const stream = /** @type {ReadableStream} */ (new Response(deflated).body);
	// Debian 12's TypeScript does not know it yet.
	const inflater = new (Reflect.get(window, 'DecompressionStream'))('deflate');
	const bytes = new Uint8Array(await new Response(stream.pipeThrough(inflater)).arrayBuffer());
	const numbers = new Float64Array(bytes.length);
	let count = 0;

	for (let i = 0, unit = 1; i < bytes.length; i++) {
		numbers[count] += (bytes[i] & 0x7f) * unit;
		unit *= 0x80;
		if (bytes[i] < 0x80) {
			unit = 1;
			count++;
		}
	}
	return numbers.subarray(0, count);
}

/**
 * @param {Float64Array} numbers
 * @param {Float64Array} sites
 * @returns {Nodes}
 */
function unpackNodes(numbers, sites) {
	const length = numbers.length / 2;
	const parent = new Int32Array(length).fill(-1);
	const func = new Int32Array(length).fill(-1);
	const task = new Int32Array(length);
	const offset = new Float64Array(length);

	for (let node = 0; node < length; node++) {
		const distance = numbers[2 * node], subject = numbers[2 * node + 1];

		if (!distance) {
			task[node] = subject;
			continue;
		}
		parent[node] = node - distance;
		task[node] = task[node - distance];
		func[node] = sites[2 * subject];
		offset[node] = sites[2 * subject + 1];
	}
	return { length, parent, func, task, offset };
}

/**
 * @param {Float64Array} numbers which become the slices' counts
 * @param {SampledEvent[]} events
 * @returns {Slice[]}
 */
function unpackSlices(numbers, events) {
	const slices = [];

	for (let at = 0; at < numbers.length;) {
		const event = numbers[at], step = numbers[at + 1];
		const counts = numbers.subarray(at + 3, at + 3 + 3 * numbers[at + 2]);

		for (let i = 0, key = 0; i < counts.length; i += 3) {
			const excess = counts[i + 2] % 2 ? (1 - counts[i + 2]) / 2 : counts[i + 2] / 2;

			key += counts[i];
			counts[i] = key;
			counts[i + 2] = counts[i + 1] * events[event].typicalPeriod + excess;
		}
		slices.push({ event, step, counts });
		at += 3 + counts.length;
	}
	return slices;
}

/**
 * @param {Data} data
 * @returns {Promise<Profile>}
 */
async function unpackProfile(data) {
	const [sites, nodes, cells, cpus] =
		await Promise.all([data.sites, data.nodes, data.cells, data.cpus].map(unpackNumbers));

	return {
		...data,
		nodes: unpackNodes(nodes, sites),
		cells: unpackSlices(cells, data.events),
		cpus: unpackSlices(cpus, data.events),
	};
}

/**
 * @param {Profile} profile
 * @param {number} func
 */
function objectOf(profile, func) {
	return profile.objects[profile.functions[func].object];
}
