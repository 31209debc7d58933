// The profile behind the picture, as viewer_data.c lists it: every distinct stack, from left to right.
//
// Millions of frames must fit, so they lie in typed arrays, and a stack has entries only for the
// frames that it does not share with the one before. A frame is known by its depth and the first
// stack that holds it. The root is at depth 0, and has no entry.

const linesOf = selector => [...document.querySelectorAll(selector)]
	.flatMap(element => element.textContent.split('\n').slice(0, -1));

function readLabels() {
	const kinds = linesOf('#kinds').map(line => line.split('|'));
	return linesOf('.labels').map(line => {
		const [kind, remark] = kinds[line[0]];
		const forms = line.slice(2).split('\t');
		const searched = `${line.slice(2)}\t${remark && forms[0] + remark}`.toLowerCase();
		return { name: forms[0], forms, searched, kind, remark, shade: `s${line[1]}` };
	});
}

// A number is five bits to a character, lowest first. A sixth bit says that more follow.
function numberReader() {
	const chunks = [...document.querySelectorAll('.stacks')];
	let text = '', at = 0;
	return () => {
		if (at === text.length) {
			text = chunks.shift().textContent;
			at = 0;
		}
		let value = 0;
		for (let unit = 1, digit = 32; digit & 32; unit *= 32) {
			digit = text.charCodeAt(at++) - 63;
			value += (digit & 31) * unit;
		}
		return value;
	};
}

// The last place, below `count`, whose value is at most `wanted`.
function lastUpTo(values, count, wanted) {
	let low = 0;
	for (let high = count; high - low > 1;) {
		const middle = (low + high) >>> 1;
		if (values[middle] <= wanted)
			low = middle;
		else
			high = middle;
	}
	return low;
}

class Stacks {
	constructor(page) {
		const count = this.count = page.stackCount;
		this.labels = readLabels();
		this.shared = new Int32Array(count); // how many frames a stack shares
		this.firstEntry = new Int32Array(count + 1);
		this.labelOf = new Int32Array(page.frameCount); // by entry, as is the next
		this.endOf = new Int32Array(page.frameCount); // the stack after the last that holds the frame
		// The weights of all the stacks before each.
		const sums = () => ({ samples: new Float64Array(count + 1), period: new Float64Array(count + 1) });
		this.now = sums();
		this.old = page.compared || page.waits ? sums() : null;
		this.before = this.now[page.weight];
		this.rows = 1;
		this.read(numberReader());
		this.root = this.frame(0, 0);
	}

	read(next) {
		const columns = [this.now, this.old].filter(Boolean).flatMap(side => [side.samples, side.period]);
		const open = [];
		let entry = 0;
		for (let stack = 0; stack < this.count; stack++) {
			const shared = this.shared[stack] = next();
			while (open.length > shared)
				this.endOf[open.pop()] = stack;
			for (let left = next(); left; left--) {
				open.push(entry);
				this.labelOf[entry++] = next();
			}
			this.firstEntry[stack + 1] = entry;
			for (const column of columns)
				column[stack + 1] = column[stack] + next();
			if (this.before[stack + 1] > this.before[stack])
				this.rows = Math.max(this.rows, 1 + open.length);
		}
		for (const last of open)
			this.endOf[last] = this.count;
	}

	depthOf(stack) {
		return this.shared[stack] + this.firstEntry[stack + 1] - this.firstEntry[stack];
	}

	entryOf(first, depth) {
		return this.firstEntry[first] + depth - 1 - this.shared[first];
	}

	// The stack that covers this distance, in weight, from the left.
	stackAt(weight) {
		return lastUpTo(this.before, this.count, weight);
	}

	// The frame that a stack has at a depth, or null if it is not so deep.
	frame(stack, depth) {
		if (depth && !(depth <= this.depthOf(stack)))
			return null;
		let first = depth ? stack : 0;
		while (depth && this.shared[first] >= depth)
			first--;
		const entry = depth ? this.entryOf(first, depth) : -1;
		const end = depth ? this.endOf[entry] : this.count;
		const start = this.before[first];
		const label = this.labels.at(depth ? this.labelOf[entry] : -1);
		return { first, end, depth, entry, label, start, weight: this.before[end] - start };
	}

	frameOfEntry(entry) {
		const first = lastUpTo(this.firstEntry, this.count, entry);
		return this.frame(first, this.shared[first] + 1 + entry - this.firstEntry[first]);
	}

	// `side` is this.now or this.old.
	sum(side, { first, end }) {
		return { samples: side.samples[end] - side.samples[first], period: side.period[end] - side.period[first] };
	}

	parent(frame) {
		return frame.depth ? this.frame(frame.first, frame.depth - 1) : null;
	}

	// Those that have some weight, and at least `least`.
	children(frame, least = 0) {
		const found = [];
		for (let stack = frame.first, end; stack < frame.end; stack = end) {
			const goesOn = this.depthOf(stack) > frame.depth;
			end = goesOn ? this.endOf[this.entryOf(stack, frame.depth + 1)] : stack + 1;
			const weight = this.before[end] - this.before[stack];
			if (goesOn && weight && weight >= least)
				found.push(this.frame(stack, frame.depth + 1));
		}
		return found;
	}

	// The next frame of its row, within another frame. `step` is -1 for left and 1 for right.
	neighbour(frame, step, within) {
		for (let stack = step > 0 ? frame.end : frame.first - 1; stack >= within.first && stack < within.end; stack += step)
			if (this.depthOf(stack) >= frame.depth && this.before[stack + 1] > this.before[stack])
				return this.frame(stack, frame.depth);
		return null;
	}
}

const isWithin = (frame, other) => frame.first >= other.first && frame.end <= other.end && frame.depth >= other.depth;
