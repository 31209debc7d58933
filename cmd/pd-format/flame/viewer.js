// What the mouse, the keys and the address do. The address holds the view, as in
// #zoom=12.3&search=parse&regex=1, so that Back undoes a step and a view can be sent on.

const HINT = 'Click a frame to zoom, and Esc to go back. The arrows move, Enter zooms and c copies. ' +
	'Press / to search, and n for the next match.';
const TIP_OFFSET = 14;

class Viewer {
	constructor(page) {
		this.page = page;
		this.stacks = new Stacks(page);
		const picture = addControls();
		// Inside another page, neither the window nor the address is ours.
		this.standsAlone = picture === document.documentElement;
		if (this.standsAlone)
			assign(picture, { width: '100%', height: '100%' }).removeAttribute('viewBox');
		this.pane = byId('pane');
		this.painter = new Painter(page, this.stacks, byId('graph'));
		append(byId('graph'), 'rect', { id: 'pointed' });
		append(byId('graph'), 'rect', { id: 'chosen' });
		this.focus = this.stacks.root;
		this.chosen = null;
		this.isOpen = this.hasText = false;
		this.scrollOfWhole = null; // where the pane stood before the first zoom
		this.search = new Search(this.stacks, '', false);
	}

	sight() {
		return [this.pane.scrollTop, this.pane.scrollTop + this.pane.clientHeight];
	}

	outline(id, frame) {
		const isShown = frame?.weight && (isWithin(frame, this.focus) || isWithin(this.focus, frame));
		assign(byId(id), isShown ? this.painter.boxOf(frame) : { width: 0 });
	}

	draw() {
		this.painter.draw(this.focus, this.pane.clientWidth, ...this.sight());
		this.painter.mark(this.search);
		this.outline('chosen', this.chosen);
		this.point(null);
		byId('reset').disabled = !this.focus.depth;
	}

	// Scrolls no further than it must.
	reveal(frame) {
		const top = this.painter.topOf(frame.depth);
		const lowest = top + this.page.rowHeight + this.page.margin - this.pane.clientHeight;
		this.pane.scrollTop = Math.min(Math.max(this.pane.scrollTop, lowest), top);
	}

	// The foot has the whole name, where it can be selected.
	choose(frame) {
		this.chosen = frame;
		byId('name').textContent = frame ? frame.label.name : '';
		byId('numbers').textContent = !frame ? HINT :
			[frame.label.remark.trim(), ...describeFrame(this.page, this.stacks, frame)].filter(Boolean).join('  ·  ');
		byId('copy').hidden = !frame;
		byId('copy').textContent = 'Copy name';
	}

	frameAt({ clientX, clientY }) {
		const { left, top } = byId('graph').getBoundingClientRect();
		return this.painter.frameAt(clientX - left, clientY - top);
	}

	point(event) {
		const frame = event && this.frameAt(event), tip = byId('tip');
		this.outline('pointed', frame);
		this.pane.classList.toggle('pointing', Boolean(frame));
		tip.hidden = !frame;
		if (!frame)
			return;
		tip.textContent = [frame.label.name + frame.label.remark, ...describeFrame(this.page, this.stacks, frame)].join('\n');
		const { left, top, width, height } = byId('viewer').getBoundingClientRect();
		const x = event.clientX - left + TIP_OFFSET, below = event.clientY - top + TIP_OFFSET;
		const y = below + tip.offsetHeight < height ? below : below - 2 * TIP_OFFSET - tip.offsetHeight;
		tip.style.translate = `${Math.max(0, Math.min(x, width - tip.offsetWidth))}px ${Math.max(0, y)}px`;
	}

	// Makes the view a step of the history, or with `amends` part of the last.
	remember(amends = false) {
		const view = new URLSearchParams();
		if (this.focus.depth)
			view.set('zoom', `${this.focus.first}.${this.focus.depth}`);
		if (byId('search').value)
			view.set('search', byId('search').value);
		if (byId('regex').checked)
			view.set('regex', 1);
		if (this.standsAlone && location.hash.slice(1) !== String(view))
			history[amends ? 'replaceState' : 'pushState'](null, '', `${location.href.split('#')[0]}#${view}`);
	}

	// Going back to the whole graph goes back to the same rows of it.
	show(focus, chosen = focus.depth ? focus : null) {
		const returns = this.focus.depth && !focus.depth;
		if (!this.focus.depth)
			this.scrollOfWhole = this.pane.scrollTop;
		this.focus = focus;
		this.choose(chosen);
		if (chosen)
			this.reveal(chosen);
		else if (returns)
			this.pane.scrollTop = this.scrollOfWhole;
		this.draw();
	}

	zoom(focus, chosen) {
		this.show(focus, chosen);
		this.remember();
	}

	find() {
		const text = byId('search').value;
		const { fault, weight } = this.search = new Search(this.stacks, text, byId('regex').checked);
		this.hasText = text !== '';
		byId('found').textContent = fault ? `Invalid expression: ${fault}` :
			weight ? `Matched: ${twoPlaces(shareOf(weight, this.page.total))}%` : text && 'No match';
		byId('search').setAttribute('aria-invalid', Boolean(fault));
		this.painter.mark(this.search);
	}

	// One search is one step, however many keys it takes.
	onSearch() {
		const amends = this.hasText && byId('search').value !== '';
		this.find();
		this.remember(amends);
	}

	restore() {
		const view = new URLSearchParams(this.standsAlone ? location.hash.slice(1) : '');
		const [, stack, depth] = view.get('zoom')?.match(/^(\d+)\.(\d+)$/) ?? [];
		const frame = depth && this.stacks.frame(Number(stack), Number(depth));
		byId('search').value = view.get('search') ?? '';
		byId('regex').checked = view.has('regex');
		this.show(frame?.weight ? frame : this.stacks.root);
		this.find();
	}

	// Zooms as far as it takes to see the frame.
	moveTo(frame) {
		if (!frame)
			return;
		let focus = isWithin(frame, this.focus) || isWithin(this.focus, frame) ? this.focus : this.stacks.root;
		while (frame.weight / focus.weight * this.painter.full < THINNEST_BOX)
			focus = this.stacks.frame(frame.first, focus.depth + 1);
		this.zoom(focus, frame);
	}

	// Below the focus, the way up leads to it.
	widestChild(frame) {
		if (frame.depth < this.focus.depth)
			return this.stacks.frame(this.focus.first, frame.depth + 1);
		return this.stacks.children(frame).reduce((a, b) => a?.weight >= b.weight ? a : b, null);
	}

	// Where a browser refuses the clipboard, the name stays selected for Ctrl-C.
	async copy() {
		if (!this.chosen)
			return;
		getSelection().selectAllChildren(byId('name'));
		const outcome = navigator.clipboard?.writeText(this.chosen.label.name).then(() => 'Copied', () => null);
		byId('copy').textContent = await outcome ?? 'Press Ctrl-C';
	}

	escape() {
		this.pane.focus();
		if (!byId('search').value)
			return this.zoom(this.stacks.root);
		byId('search').value = '';
		this.onSearch();
	}

	// What a key does, if it is ours.
	actionOf({ key, target, ctrlKey, metaKey, altKey, shiftKey }) {
		const { stacks, focus } = this, frame = this.chosen ?? focus;
		const startSearch = () => byId('search').focus() ?? byId('search').select();
		const toMatch = step => () => this.moveTo(this.search.next(frame, step));
		if (ctrlKey || metaKey || altKey)
			return key === 'f' && !altKey ? startSearch : null;
		if (key === 'Escape')
			return () => this.escape();
		if (target === byId('search'))
			return key === 'Enter' ? toMatch(shiftKey ? -1 : 1) : null;
		const [toChild, toParent] = this.page.hanging ? ['ArrowDown', 'ArrowUp'] : ['ArrowUp', 'ArrowDown'];
		return {
			'/': startSearch,
			n: toMatch(1),
			N: toMatch(-1),
			c: () => this.copy(),
			Enter: target.closest('button, summary') ? null : () => this.zoom(frame, frame),
			ArrowLeft: () => this.moveTo(stacks.neighbour(frame, -1, focus)),
			ArrowRight: () => this.moveTo(stacks.neighbour(frame, 1, focus)),
			[toChild]: () => this.moveTo(this.widestChild(frame)),
			[toParent]: () => this.moveTo(stacks.parent(frame)),
		}[key];
	}

	listen() {
		const { pane } = this;
		pane.addEventListener('click', event => {
			const frame = this.frameAt(event);
			if (frame)
				this.zoom(frame, frame);
		});
		pane.addEventListener('mousemove', event => this.point(event));
		pane.addEventListener('mouseleave', () => this.point(null));
		pane.addEventListener('scroll', () => this.painter.covers(...this.sight()) || this.draw());
		byId('reset').addEventListener('click', () => pane.focus() ?? this.zoom(this.stacks.root));
		byId('copy').addEventListener('click', () => this.copy());
		byId('search').addEventListener('input', () => this.onSearch());
		byId('regex').addEventListener('change', () => this.onSearch());
		(this.standsAlone ? window : byId('viewer')).addEventListener('keydown', event => {
			const action = this.actionOf(event);
			if (action) {
				event.preventDefault();
				action();
			}
		});
		addEventListener('popstate', () => this.standsAlone && this.restore());
	}

	// Shows as much as it can of what stands on the frame.
	scrollToBase(frame) {
		const top = this.painter.topOf(frame.depth), spare = 2 * this.page.rowHeight;
		this.pane.scrollTop = this.page.hanging ? top - spare : top + this.page.rowHeight + spare - this.pane.clientHeight;
	}

	// A tall graph opens at its root, or at the frame that the address gives.
	open() {
		this.isOpen = true;
		this.scrollToBase(this.stacks.root);
		this.restore();
		this.scrollToBase(this.focus);
		this.listen();
		// So that Page Up scrolls. In a frame, it would take the keys from the page around it.
		if (this.standsAlone && window === top)
			this.pane.focus();
	}

	// The first time, the page has just been given its size.
	onResize() {
		const { pane, painter } = this;
		if (!this.isOpen) {
			this.open();
		} else if (pane.clientWidth !== painter.full + 2 * this.page.margin || !painter.covers(...this.sight())) {
			this.draw();
		}
	}
}

function view(page) {
	const viewer = new Viewer(page);
	viewer.choose(null);
	viewer.draw();
	new ResizeObserver(() => viewer.onResize()).observe(viewer.pane);
}
