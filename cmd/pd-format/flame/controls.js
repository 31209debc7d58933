// Puts a page of HTML in the place of the plain picture: its head, which keeps the picture's words
// and gains the controls, a pane in which the graph scrolls, and a foot for the chosen frame.

function addElement(parent, tag, attributes = {}, text = '') {
	const element = append(parent, tag, attributes, HTML);
	element.textContent = text;
	return element;
}

// page.c has broken each into lines.
function paragraphsOf(head) {
	const paragraphs = [];
	for (const line of head.querySelectorAll('.total, .origin, .note')) {
		if (line.hasAttribute('data-continues'))
			paragraphs.at(-1).text += line.textContent;
		else
			paragraphs.push({ kind: line.getAttribute('class'), text: line.textContent });
	}
	return paragraphs;
}

function addSummary(header, [total, ...rest]) {
	const about = addElement(header, 'details', { id: 'about', open: '' });
	const notes = rest.filter(({ kind }) => kind === 'note');
	const summary = addElement(about, 'summary', {}, total.text);
	if (notes.length)
		addElement(summary, 'b', { class: 'note' }, ` · ${notes.length} note${notes.length > 1 ? 's' : ''}`);
	const list = addElement(about, 'div');
	for (const { kind, text } of [...notes, ...rest.filter(paragraph => !notes.includes(paragraph))])
		addElement(list, 'p', { class: kind }, text);
}

function addLegend(header, head) {
	const legend = addElement(header, 'div', { id: 'legend' });
	for (const swatch of head.querySelectorAll('#legend > g')) {
		const [x, y, width, height] = ['x', 'y', 'width', 'height'].map(name => swatch.firstChild.getAttribute(name));
		append(legend, 'svg', { width, height, viewBox: `${x} ${y} ${width} ${height}` }).append(swatch);
	}
	addElement(legend, 'span', { id: 'found', role: 'status' });
}

function addControls() {
	const head = byId('head'), picture = head.ownerSVGElement;
	head.remove();
	byId('boxes').remove();
	const viewer = addElement(append(picture, 'foreignObject', { width: '100%', height: '100%' }), 'div', { id: 'viewer' });

	const header = addElement(viewer, 'header');
	const bar = addElement(header, 'div', { id: 'bar' });
	const title = head.querySelector('#heading').textContent;
	addElement(bar, 'h1', { id: 'heading', title }, title);
	addElement(bar, 'input', { id: 'search', type: 'search', spellcheck: false, placeholder: 'Search', 'aria-label': 'Search' });
	const choice = addElement(bar, 'label', { title: 'Search by regular expression' });
	addElement(choice, 'input', { id: 'regex', type: 'checkbox' });
	choice.append('Regex');
	addElement(bar, 'button', { id: 'reset' }, 'Reset zoom');
	addSummary(header, paragraphsOf(head));
	addLegend(header, head);

	const pane = addElement(viewer, 'main', { id: 'pane', tabindex: 0, 'aria-label': 'Flame graph' });
	append(pane, 'svg', { id: 'graph' });
	const footer = addElement(viewer, 'footer');
	const details = addElement(footer, 'div', { id: 'details', 'aria-live': 'polite' });
	addElement(details, 'code', { id: 'name' });
	addElement(details, 'p', { id: 'numbers' });
	addElement(footer, 'button', { id: 'copy' }, 'Copy name');
	addElement(viewer, 'div', { id: 'tip', hidden: '' });
	return picture;
}
