// What is written on a frame and said of it, in the same words as svg.c has for the plain picture.

// In a graph of waits, a frame's second weight is the part of it that was spent waiting.
function describeWaits(page, whole, waiting) {
	const timed = page.weight === 'period' && !byId('unit').textContent;
	const part = weight => `${timed ? describeDuration(weight) : weight} (${twoPlaces(100 * weight / whole)}%)`;
	return `running ${part(whole - waiting)}, waiting ${part(waiting)}`;
}

const shareOf = (weight, total) => total ? 100 * weight / total : 0;

// The lines that follow the frame's name.
function describeFrame(page, stacks, frame) {
	const share = shareOf(frame.weight, page.total);
	const lines = [`${describeWeight(stacks.sum(stacks.now, frame))}, ${twoPlaces(share)}%`];
	const old = stacks.old && stacks.sum(stacks.old, frame);
	if (page.compared) {
		const was = shareOf(old[page.weight], page.oldTotal);
		lines.push(`${share < was ? '' : '+'}${twoPlaces(share - was)} points from ` +
			`${describeWeight(old)}, ${twoPlaces(was)}%`);
	}
	if (page.waits)
		lines.push(describeWaits(page, frame.weight, old[page.weight]));
	return lines;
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
