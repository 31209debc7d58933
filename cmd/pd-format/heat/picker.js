// Gives the --time of the cells that are clicked or dragged over, in the heat map that plot.c draws.
// A cell's place counts up each column in turn, so the places between two are one span of time.

const FIELD_WIDTH = 400;
const HINT = 'Click a cell, or drag over several, to get their --time. Shift-click extends the choice, and Esc clears it.';

const clamp = (value, low, high) => value < low ? low : value > high ? high : value;
const seconds = time => `${time / 1000000000n}.${String(time % 1000000000n).padStart(9, '0')}`;

function readCells() {
	return [...document.querySelectorAll('[data-cell]')].map(element => {
		const [place, samples, period] = element.dataset.cell.split(' ');
		return { place: Number(place), samples: BigInt(samples), period: BigInt(period) };
	});
}

function placeAt(page, event) {
	const { x, y } = new DOMPoint(event.clientX, event.clientY)
		.matrixTransform(byId('cells').getScreenCTM().inverse());
	const column = clamp(Math.floor(x / page.cellWidth), 0, page.columns - 1);
	return column * page.rows + clamp(page.rows - 1 - Math.floor(y / page.cellHeight), 0, page.rows - 1);
}

// As cells_times_of() does, this keeps within the samples that are drawn. Empty beyond them.
function flagOf(page, [low, high]) {
	const start = (page.firstCell + BigInt(low)) * page.cellLength;
	const stop = (page.firstCell + BigInt(high + 1)) * page.cellLength - 1n;
	if (start > page.lastTime || stop < page.firstTime)
		return '';
	return `--time ${[start, stop].map(time => seconds(clamp(time, page.firstTime, page.lastTime)))}`;
}

function describeCells(page, cells, [low, high]) {
	const sum = { samples: 0n, period: 0n };
	for (const cell of cells.filter(({ place }) => place >= low && place <= high)) {
		sum.samples += cell.samples;
		sum.period += cell.period;
	}
	const share = page.total ? 100 * Number(sum[page.weight]) / page.total : 0;
	return `${describeWeight(sum)}, ${twoPlaces(share)}%`;
}

// The top of the first column, the columns between, and the bottom of the last.
function outlineOf(page, [low, high]) {
	const left = place => Math.floor(place / page.rows) * page.cellWidth;
	const bottom = place => (page.rows - place % page.rows) * page.cellHeight;
	const top = bottom(high) - page.cellHeight;
	const right = left(high) + page.cellWidth;
	if (left(low) === left(high))
		return `M${left(low)} ${bottom(low)}V${top}H${right}V${bottom(low)}z`;
	return `M${left(low)} ${bottom(low)}V0H${left(high)}V${top}H${right}V${bottom(0)}` +
		`H${left(low) + page.cellWidth}V${bottom(low)}z`;
}

function view(page) {
	const cells = readCells();
	const frame = append(byId('head'), 'foreignObject', { x: page.right - FIELD_WIDTH, y: 9, width: FIELD_WIDTH, height: 23 });
	const field = append(frame, 'input',
		{ id: 'span', readonly: '', spellcheck: false, placeholder: '--time', 'aria-label': 'The chosen span' }, HTML);
	append(byId('plot'), 'path', { id: 'chosen' });
	append(byId('plot'), 'path', { id: 'pointed' });
	let anchor = null, chosen = null, dragging = false;

	function show(pointed) {
		assign(byId('pointed'), { d: pointed ? outlineOf(page, pointed) : '' });
		const parts = [];
		if (chosen)
			parts.push(`Chosen: ${describeCells(page, cells, chosen)}`);
		if (pointed)
			parts.push(describeCells(page, cells, pointed), flagOf(page, pointed));
		byId('details').textContent = parts.filter(Boolean).join('  ·  ') || HINT;
	}

	function choose(places) {
		chosen = places;
		assign(byId('chosen'), { d: chosen ? outlineOf(page, chosen) : '' });
		field.value = chosen ? flagOf(page, chosen) : '';
		show(null);
	}

	function chooseUpTo(event) {
		const place = placeAt(page, event);
		choose([Math.min(anchor, place), Math.max(anchor, place)]);
	}

	byId('cells').addEventListener('pointerdown', event => {
		if (event.button)
			return;
		event.preventDefault();
		anchor = event.shiftKey && chosen ? anchor : placeAt(page, event);
		dragging = true;
		byId('cells').setPointerCapture(event.pointerId);
		chooseUpTo(event);
	});
	byId('cells').addEventListener('pointermove', event =>
		dragging ? chooseUpTo(event) : show(Array(2).fill(placeAt(page, event))));
	byId('cells').addEventListener('pointerleave', () => show(null));
	// The text is left selected, so that Ctrl-C copies it.
	byId('cells').addEventListener('lostpointercapture', () => {
		dragging = false;
		field.focus({ preventScroll: true });
		field.select();
	});
	field.addEventListener('click', () => field.select());
	addEventListener('keydown', event => event.key === 'Escape' && choose(null));
	show(null);
}
