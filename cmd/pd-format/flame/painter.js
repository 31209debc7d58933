// Draws the rows that are in sight. The work depends on the window's size and not on the profile's:
// all frames of one colour are one path, and those too thin for a box are one outline behind them.

const THINNEST_BOX = 2;
const CHANGE_SHADES = 6;
const SPARE_ROWS = 4; // drawn beyond the window, so that a short scroll shows no gap

const rectangle = (x, y, width, height) => `M${x} ${y}h${width}v${height}h${-width}z`;
// A gap parts a box from the next, if it can spare one.
const filledWidth = ({ width }) => width > 3 ? width - 1 : width;

class Painter {
	constructor(page, stacks, svg) {
		Object.assign(this, { page, stacks, svg, boxes: [] });
		this.height = stacks.rows * page.rowHeight + page.margin;
		this.thin = append(svg, 'path', { id: 'thin' });
		this.fills = append(svg, 'g', { id: 'boxes' });
		this.marks = append(svg, 'path', { id: 'matches' });
		this.captions = append(svg, 'g', { id: 'captions' });
	}

	topOf(depth) {
		return (this.page.hanging ? depth : this.stacks.rows - 1 - depth) * this.page.rowHeight;
	}

	depthAt(y) {
		const row = Math.floor(y / this.page.rowHeight);
		return this.page.hanging ? row : this.stacks.rows - 1 - row;
	}

	xOf(weight) {
		return this.page.margin + Math.min(Math.max((weight - this.focus.start) * this.scale, 0), this.full);
	}

	// The stack that is drawn in a column of pixels.
	stackAt(x) {
		return this.stacks.stackAt(this.focus.start + (Math.floor(x) + 0.5 - this.page.margin) / this.scale);
	}

	frameAt(x, y) {
		const depth = this.depthAt(y);
		const isInside = this.focus.weight && depth >= 0 && x >= this.page.margin && x < this.page.margin + this.full;
		return isInside ? this.stacks.frame(this.stackAt(x), depth) : null;
	}

	// In whole pixels, and at least one. A frame has the columns whose middles it covers.
	boxOf(frame) {
		const x = Math.min(Math.round(this.xOf(frame.start)), this.page.margin + this.full - 1);
		const width = Math.max(1, Math.round(this.xOf(frame.start + frame.weight)) - x);
		return { x, y: this.topOf(frame.depth), width, height: this.page.rowHeight - 1 };
	}

	// On a square-root scale, which keeps small changes visible beside a large one.
	shadeOfChange(frame) {
		const { page, stacks } = this;
		const change = shareOf(frame.weight, page.total) -
			shareOf(stacks.sum(stacks.old, frame)[page.weight], page.oldTotal);
		const shade = Math.round(CHANGE_SHADES * Math.sqrt(Math.min(Math.abs(change) / page.greatestChange, 1)));
		return shade ? `${change > 0 ? 'more' : 'less'}${shade}` : 'same';
	}

	// The box as pairs of a shade and the part that has it.
	partsOf(frame, box) {
		if (this.page.compared)
			return [[this.shadeOfChange(frame), box]];
		if (!this.page.waits)
			return [[frame.label.shade, box]];
		const waiting = this.stacks.sum(this.stacks.old, frame)[this.page.weight] / frame.weight;
		const warm = Math.round(box.width * (1 - waiting));
		const cold = { ...box, x: box.x + warm, width: box.width - warm };
		return [['w0', { ...box, width: cold.width ? warm + 1 : warm }], ['w100', cold]]
			.filter((part, i) => i ? cold.width : warm);
	}

	findBoxes() {
		const frames = [];
		for (let depth = this.lowest; depth < this.focus.depth && depth <= this.highest; depth++)
			frames.push(this.stacks.frame(this.focus.first, depth));
		for (const pending = [this.focus]; pending.length;) {
			const frame = pending.pop();
			if (frame.depth >= this.lowest && frame.depth <= this.highest)
				frames.push(frame);
			if (frame.depth < this.highest)
				pending.push(...this.stacks.children(frame, THINNEST_BOX / this.scale));
		}
		return frames.map(frame => ({ frame, box: this.boxOf(frame) }));
	}

	drawThin() {
		const { page } = this;
		// The edge, away from the root, of a row.
		const edge = depth => this.topOf(depth) + (page.hanging ? page.rowHeight : 0);
		const steps = [`M${page.margin} ${edge(this.focus.depth)}`];
		for (let x = page.margin; x < page.margin + this.full; x++)
			steps.push(`V${edge(this.stacks.depthOf(this.stackAt(x)))}h1`);
		assign(this.thin, { d: `${steps.join('')}V${edge(this.focus.depth)}z` });
	}

	addCaption(caption, { x, y }, isInlined) {
		const place = { x: x + this.page.inset, y: y + this.page.rowHeight - 5 };
		append(this.captions, 'text', isInlined ? { ...place, class: 'inlined' } : place).textContent = caption;
	}

	drawBoxes() {
		const paths = new Map();
		for (const { frame, box } of this.boxes) {
			const kind = frame.label.kind + (frame.depth < this.focus.depth ? ' ancestor' : '');
			for (const [shade, part] of this.partsOf(frame, box)) {
				const classes = `${kind} ${shade}`;
				paths.set(classes, (paths.get(classes) ?? '') + rectangle(part.x, part.y, filledWidth(part), part.height));
			}
			const caption = captionOf(this.page, frame.label, box.width);
			if (caption)
				this.addCaption(caption, box, frame.label.kind.endsWith('inlined'));
		}
		// Warm parts reach under the cold ones, which so must come later.
		for (const classes of [...paths.keys()].sort())
			append(this.fills, 'path', { class: classes, d: paths.get(classes) });
	}

	// Spreads `focus` over the width, for the stretch of the height that is in sight.
	draw(focus, width, top, bottom) {
		const [near, far] = [this.depthAt(top), this.depthAt(bottom)].sort((a, b) => a - b);
		this.focus = focus;
		this.full = Math.max(1, width - 2 * this.page.margin);
		this.scale = this.full / focus.weight;
		this.lowest = Math.max(0, near - SPARE_ROWS);
		this.highest = far + SPARE_ROWS;
		assign(this.svg, { width, height: this.height });
		this.fills.replaceChildren();
		this.captions.replaceChildren();
		if (!focus.weight)
			return;
		this.boxes = this.findBoxes();
		this.drawThin();
		this.drawBoxes();
	}

	covers(top, bottom) {
		return [top, bottom].map(y => Math.max(0, this.depthAt(y)))
			.every(depth => depth >= this.lowest && depth <= this.highest);
	}

	// Lights a pixel for each thin match among the frames that a stack does not share. False if none.
	lightThinMatches(rows, stack, column, search) {
		const { stacks } = this;
		const deepest = Math.min(stacks.depthOf(stack), this.highest);
		let isLit = false;
		for (let depth = Math.max(stacks.shared[stack] + 1, this.lowest); depth <= deepest; depth++) {
			const entry = stacks.entryOf(stack, depth);
			const width = (stacks.before[stacks.endOf[entry]] - stacks.before[stack]) * this.scale;
			if (width && width < THINNEST_BOX && search.matches(entry)) {
				rows[depth - this.lowest].fill(1, column, column + Math.ceil(width));
				isLit = true;
			}
		}
		return isLit;
	}

	// One stack in each column shows its own.
	lightThinColumns(rows, search) {
		const { focus, page } = this;
		for (let stack = focus.first; (stack = search.hasOwnMatch.indexOf(1, stack)) >= 0 && stack < focus.end;) {
			const column = Math.min(Math.floor(this.xOf(this.stacks.before[stack]) - page.margin), this.full - 1);
			const isLit = this.lightThinMatches(rows, stack, column, search);
			const inNextColumn = this.stacks.stackAt(focus.start + (column + 1) / this.scale);
			stack = Math.max(stack + 1, isLit ? inNextColumn : 0);
		}
	}

	// Matches light the pixels of their rows, however thin they are, and each run of those is drawn.
	mark(search) {
		const { margin, rowHeight } = this.page;
		const rows = Array.from({ length: this.highest - this.lowest + 1 }, () => new Uint8Array(this.full + 2));
		for (const { frame, box } of this.boxes)
			if (search.matches(frame.entry))
				rows[frame.depth - this.lowest].fill(1, box.x - margin, box.x - margin + filledWidth(box));
		this.lightThinColumns(rows, search);
		let runs = '';
		rows.forEach((row, i) => {
			for (let start = row.indexOf(1), end; start >= 0; start = row.indexOf(1, end)) {
				end = row.indexOf(0, start);
				runs += rectangle(margin + start, this.topOf(this.lowest + i), end - start, rowHeight - 1);
			}
		});
		assign(this.marks, { d: runs });
	}
}
