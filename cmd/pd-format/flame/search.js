// Which frames a search matches, and their weight. Case never matters.

// A name is found in every form in which it may be drawn, with or without the ellipsis of a cut one.
function labelTest(text, isExpression) {
	if (isExpression) {
		const pattern = new RegExp(text, 'i');
		return label => label.forms.some(form => pattern.test(form));
	}
	const wanted = text.replace(/(?<=.)…$/, '').toLowerCase();
	return label => label.searched.includes(wanted);
}

class Search {
	constructor(stacks, text, isExpression) {
		this.stacks = stacks;
		this.labelMatches = new Uint8Array(stacks.labels.length);
		this.hasOwnMatch = new Uint8Array(stacks.count); // by stack, among the frames that it does not share
		this.weight = 0;
		this.fault = '';
		let test;
		try {
			test = text && labelTest(text, isExpression);
		} catch (error) {
			this.fault = error.message.split(': ').at(-1);
		}
		if (!test)
			return;
		// The last label is the root's.
		for (let i = 0; i + 1 < stacks.labels.length; i++)
			this.labelMatches[i] = test(stacks.labels[i]);
		if (this.labelMatches.includes(1))
			this.weight = this.weigh();
	}

	// Counts a stack once, however many of its frames match.
	weigh() {
		const { count, shared, firstEntry, labelOf, before } = this.stacks;
		const { labelMatches, hasOwnMatch } = this;
		let weight = 0;
		let lowest = Infinity; // the depth of the stack's first match
		for (let stack = 0; stack < count; stack++) {
			if (lowest > shared[stack])
				lowest = Infinity;
			const end = firstEntry[stack + 1];
			let entry = firstEntry[stack];
			while (entry < end && !labelMatches[labelOf[entry]])
				entry++;
			if (entry < end) {
				lowest = Math.min(lowest, shared[stack] + 1 + entry - firstEntry[stack]);
				hasOwnMatch[stack] = 1;
			}
			if (lowest < Infinity)
				weight += before[stack + 1] - before[stack];
		}
		return weight;
	}

	matches(entry) {
		return this.labelMatches[this.stacks.labelOf[entry]] === 1;
	}

	// The match after this frame, or with a step of -1 before it; round the ends if need be.
	next(frame, step) {
		const count = this.stacks.labelOf.length;
		let entry = step < 0 ? Math.max(frame.entry, 0) : frame.entry;
		for (let tries = 0; this.weight && tries < count; tries++) {
			entry = (entry + step + count) % count;
			const found = this.matches(entry) && this.stacks.frameOfEntry(entry);
			if (found?.weight)
				return found;
		}
		return null;
	}
}
