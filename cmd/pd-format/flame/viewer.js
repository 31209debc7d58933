// Zoom and search for the flame graph that svg.c draws, which copies this file into each picture.

const SEARCH_WIDTH = 240;
const LEAST_WIDTH = 960; // what a line of notes needs
const HINT = 'Click a frame to zoom, and press Esc to go back. Press / to search.';

const linesOf = id => byId(id).textContent.split('\n').slice(0, -1);

// Each box comes before those that stand on it.
function readBoxes(page) {
	const kinds = linesOf('kinds').map(line => line.split('|'));
	const labels = linesOf('labels').map(line => {
		const [kind, remark] = kinds[line[0]];
		const forms = line.slice(1).split('\t');
		return { name: forms[0], forms, kind, remark };
	});
	const below = [];
	const boxes = linesOf('list').map((line, index) => {
		const [shade, ...numbers] = line.split(' ');
		const [label, depth, start, samples, period, oldSamples, oldPeriod] = numbers.map(Number);
		const now = { samples, period };
		return below[depth] = {
			index, shade, depth, start, now, label: labels[label], parent: below[depth - 1],
			weight: now[page.weight], old: { samples: oldSamples, period: oldPeriod },
		};
	});
	for (const element of byId('boxes').children)
		boxes[element.dataset.box].element = element;
	return { labels, boxes };
}

// In a graph of waits, a box's second weight is the part of it that was spent waiting.
function describeWaits(page, box) {
	const timed = page.weight === 'period' && !byId('unit').textContent;
	const part = weight => `${timed ? describeDuration(weight) : weight} (${twoPlaces(100 * weight / box.weight)}%)`;
	return `running ${part(box.weight - box.old[page.weight])}, waiting ${part(box.old[page.weight])}`;
}

function tooltipOf(page, box) {
	const share = 100 * box.weight / page.total;
	const lines = [box.label.name + box.label.remark, `${describeWeight(box.now)}, ${twoPlaces(share)}%`];
	if (page.compared) {
		const was = page.oldTotal ? 100 * box.old[page.weight] / page.oldTotal : 0;
		lines.push(`${share < was ? '' : '+'}${twoPlaces(share - was)} points from ` +
			`${describeWeight(box.old)}, ${twoPlaces(was)}%`);
	}
	if (page.waits)
		lines.push(describeWaits(page, box));
	return lines.join('\n');
}

// East Asian characters take two columns.
function startThatFits(name, columns) {
	let length = 0;
	for (const character of name) {
		columns -= character.codePointAt(0) >= 0x1100 ? 2 : 1;
		if (columns < 0)
			break;
		length += character.length;
	}
	return name.slice(0, length);
}

function captionOf(page, { forms }, width) {
	const columns = Math.floor((width - 2 * page.inset) / page.characterWidth);
	if (columns < 3)
		return '';
	return forms.find(form => startThatFits(form, columns) === form) ??
		startThatFits(forms.at(-1), columns - 1) + '…';
}

// A box that was too thin to draw gets its element when a zoom first reveals it.
function elementOf(page, box) {
	if (!box.element) {
		const y = (page.hanging ? 1 : -1) * box.depth * page.rowHeight;
		box.element = append(byId('boxes'), 'g',
			{ 'data-box': box.index, class: `${box.label.kind} ${box.shade}` });
		append(box.element, 'title').textContent = tooltipOf(page, box);
		append(box.element, 'rect', { y, height: page.rowHeight - 1, rx: 2 });
		append(box.element, 'text', { y: y + page.rowHeight - 5 });
	}
	return box.element;
}

function place(page, box, x, width, isAncestor) {
	const element = elementOf(page, box);
	const [, rect, text] = element.children;
	element.style.display = '';
	element.classList.toggle('ancestor', isAncestor);
	element.classList.toggle('match', Boolean(box.label.matches));
	assign(rect, { x, width });
	assign(text, { x: x + page.inset }).textContent = captionOf(page, box.label, width);
}

// Spreads `focus` over the page's width, and returns how many rows that takes.
function layOut(page, boxes, focus) {
	for (const element of byId('boxes').children)
		element.style.display = 'none';
	if (!focus.weight)
		return 1;
	const full = page.width - 2 * page.margin;
	for (let box = focus; box; box = box.parent)
		place(page, box, page.margin, full, box !== focus);

	const scale = full / focus.weight;
	let rows = focus.depth + 1;
	for (let i = focus.index + 1; i < boxes.length && boxes[i].depth > focus.depth; i++) {
		const box = boxes[i];
		if (box.weight * scale < page.thinnest)
			continue;
		place(page, box, page.margin + (box.start - focus.start) * scale, box.weight * scale, false);
		rows = Math.max(rows, box.depth + 1);
	}
	return rows;
}

// The picture only grows, and scrolls to make up for it, so that what was clicked stays in place.
function resize(page, rows) {
	const added = Math.max(0, rows - page.rows) * page.rowHeight;
	page.rows = Math.max(page.rows, rows);
	const height = page.headHeight + page.rows * page.rowHeight + page.margin;
	const rootY = page.headHeight + (page.hanging ? 0 : (page.rows - 1) * page.rowHeight);
	assign(byId('head').ownerSVGElement,
		{ width: page.width, height, viewBox: `0 0 ${page.width} ${height}` });
	assign(byId('boxes'), { transform: `translate(0 ${rootY})` });
	if (added && !page.hanging)
		scrollBy(0, added);

	const right = page.width - page.margin;
	assign(byId('search').parentNode, { x: right - SEARCH_WIDTH });
	assign(byId('reset'), { x: right - SEARCH_WIDTH - page.margin });
	assign(byId('found'), { x: right });
}

// Names are full of brackets and stars, so a name that holds the text itself matches too.
function matcherFor(text) {
	let pattern = null;
	try {
		pattern = new RegExp(text);
	} catch {
		// Not a regular expression, or not one yet.
	}
	return name => text !== '' && (name.includes(text) || Boolean(pattern?.test(name)));
}

// Counts a stack once, however many of its frames match.
function matchedWeight(boxes) {
	let weight = 0;
	let insideDepth = Infinity;
	for (const box of boxes) {
		if (box.depth > insideDepth)
			continue;
		insideDepth = box.label.matches ? box.depth : Infinity;
		weight += box.label.matches ? box.weight : 0;
	}
	return weight;
}

function addControls() {
	const head = byId('head');
	appendField(head, { width: SEARCH_WIDTH }, {
		id: 'search', type: 'search', placeholder: 'Search (text or regular expression)', 'aria-label': 'Search',
	});
	append(head, 'text', { id: 'reset', y: 25 }).textContent = 'Reset zoom';
	append(head, 'text', { id: 'found', y: 47 });
}

function view(page) {
	const { labels, boxes } = readBoxes(page);
	const standsAlone = document.documentElement.namespaceURI === SVG;
	let focus = boxes[0];
	addControls();

	function draw() {
		if (standsAlone)
			page.width = Math.max(LEAST_WIDTH, visualViewport.width * visualViewport.scale);
		resize(page, layOut(page, boxes, focus));
		byId('reset').style.display = focus === boxes[0] ? 'none' : '';
	}

	function zoom(box) {
		focus = box;
		draw();
	}

	function search(text) {
		const matches = matcherFor(text);
		for (const label of labels)
			label.matches = label !== boxes[0].label && matches(label.name);
		const weight = matchedWeight(boxes);
		byId('found').textContent = !text ? '' :
			weight ? `Matched: ${twoPlaces(100 * weight / page.total)}%` : 'No match';
		draw();
	}

	// The numbers go first, since a name may run off the page.
	function showDetails(box) {
		const [name, ...numbers] = box ? box.element.firstChild.textContent.split('\n') : [HINT];
		byId('details').textContent = [...numbers, name].join('  ·  ');
	}

	function onKey(event) {
		const typing = event.target === byId('search');
		if (event.key === 'Escape' && byId('search').value) {
			search(byId('search').value = '');
		} else if (event.key === 'Escape') {
			zoom(boxes[0]);
		} else if ((event.key === '/' && !typing) ||
			   (event.key === 'f' && (event.ctrlKey || event.metaKey))) {
			event.preventDefault();
			byId('search').focus({ preventScroll: true });
		}
	}

	const boxAt = event => boxes[event.target.closest('[data-box]').dataset.box];
	byId('boxes').addEventListener('click', event => zoom(boxAt(event)));
	byId('boxes').addEventListener('mouseover', event => showDetails(boxAt(event)));
	byId('boxes').addEventListener('mouseout', () => showDetails(null));
	byId('reset').addEventListener('click', () => zoom(boxes[0]));
	byId('search').addEventListener('input', event => search(event.target.value));
	addEventListener('keydown', onKey);
	showDetails(null);
	draw();
	if (!standsAlone)
		return;

	// A tall picture opens at its root, and the head stays in sight unless it would fill the window.
	visualViewport.addEventListener('resize', draw);
	addEventListener('scroll', () => assign(byId('head'),
		{ transform: `translate(0 ${page.headHeight < innerHeight / 3 ? scrollY : 0})` }));
	addEventListener('load', () => {
		draw();
		if (!page.hanging && page.headHeight < innerHeight / 3)
			scrollTo(0, page.headHeight + page.rows * page.rowHeight);
	});
}
