// flamegraph.js SCENARIO FILE: uses a flame graph as a person would. flamegraph.bats draws them.
'use strict';

const assert = require('node:assert/strict');
const { withPage } = require('./browser');

const FULL_WIDTH = 1176;

// The boxes that can be seen, in the order of the picture.
const boxesOf = page => page.evaluate(() => [...document.querySelectorAll('#boxes g')]
	.filter(box => getComputedStyle(box).display !== 'none')
	.map(box => {
		const [title, rect, text] = box.children;
		const { x, y, width, height } = rect.getBoundingClientRect();
		return {
			x, y, width, height, name: title.textContent.split('\n')[0], tooltip: title.textContent,
			caption: text.textContent, fill: getComputedStyle(rect).fill,
			overflow: text.getBoundingClientRect().right - x - width,
			matches: box.classList.contains('match'),
		};
	}));

const find = async (page, name) => (await boxesOf(page)).find(box => box.name === name);
const textOf = (page, id) => page.evaluate(id => document.getElementById(id).textContent, id);
const near = (actual, expected) => assert.ok(Math.abs(actual - expected) < 1.5, `${actual} is not ${expected}`);

async function click(page, name) {
	const box = await find(page, name);
	await page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
}

async function search(page, text) {
	await page.keyboard.press('Control+f');
	await page.keyboard.press('Control+a');
	await page.keyboard.insertText(text);
	return {
		found: await textOf(page, 'found'),
		names: (await boxesOf(page)).filter(box => box.matches).map(box => box.name),
	};
}

const scenarios = {
	async zoom(page) {
		near((await find(page, 'parse (inlined)')).width, 0.6 * FULL_WIDTH);
		await click(page, 'handle');
		near((await find(page, 'handle')).width, FULL_WIDTH);
		near((await find(page, 'parse (inlined)')).width, FULL_WIDTH * 6 / 9);
		near((await find(page, 'sys_read (kernel)')).x, 12 + FULL_WIDTH * 6 / 9);
		assert.equal(await find(page, 'flush'), undefined);
		assert.match(await textOf(page, 'details'), /^8 samples, period 9000 ns .* 90\.00%.*handle$/);

		await page.click('#reset');
		near((await find(page, 'flush')).width, 0.1 * FULL_WIDTH);
		await click(page, 'flush');
		assert.equal(await find(page, 'handle'), undefined);
		await page.keyboard.press('Escape');
		near((await find(page, 'handle')).width, 0.9 * FULL_WIDTH);
	},

	async search(page) {
		assert.deepEqual(await search(page, 'sys_|flush'),
			{ found: 'Matched: 40.00%', names: ['flush', 'sys_read (kernel)'] });
		// One match lies on the other, and its weight counts once.
		assert.equal((await search(page, 'handle|parse')).found, 'Matched: 90.00%');
		assert.deepEqual(await search(page, 'absent('), { found: 'No match', names: [] });
		await search(page, 'main');
		await page.keyboard.press('Escape');
		assert.equal((await boxesOf(page)).some(box => box.matches), false);
	},

	async kinds(page) {
		const names = ['handle', 'parse (inlined)', 'sys_read (kernel)', 'server',
			"[truncated] (the stack's outer frames are missing)"];
		const boxes = await Promise.all(names.map(name => find(page, name)));
		assert.equal(new Set(boxes.map(box => box.fill)).size, names.length);
		assert.match(await textOf(page, 'head'), /Note: 10\.0% of the weight has broken stacks/);
	},

	async hostile(page) {
		const script = '</script><script>window.hacked=1</script>';
		const boxes = await boxesOf(page);
		assert.equal(boxes.length, 1 + 3 * Number(process.env.NAME_COUNT));
		for (const box of boxes)
			assert.ok(!box.caption || box.overflow <= 0, `${box.caption} overflows`);
		assert.deepEqual((await search(page, '</script>')).names, [script, script]);
		assert.equal((await search(page, '=cmd()')).names.length, 2);
		await click(page, script);
		assert.equal((await find(page, script)).caption, script);
		assert.equal(await textOf(page, 'heading'), '<b>&amp;</b>');
		assert.deepEqual(await page.evaluate(() =>
			[window.hacked, document.querySelectorAll('script').length, document.querySelector('img')]),
		[undefined, 1, null]);
	},

	// A frame too thin to be drawn at first is still found, and shown by a zoom.
	async thin(page) {
		assert.equal(await find(page, 'needle'), undefined);
		assert.equal((await search(page, 'needle')).found, 'Matched: 0.01%');
		await click(page, 'small');
		const needle = await find(page, 'needle');
		near(needle.width, FULL_WIDTH / 100);
		assert.equal(needle.tooltip, 'needle\n1 sample, period 1 cycles, 0.01%');
		assert.ok(needle.y >= await page.evaluate(() => document.getElementById('head').getBBox().height));
	},

	// The script words the tooltips of late boxes, and must do so as pd-format words the others.
	async tooltips(page) {
		const drawn = await boxesOf(page);
		await page.evaluate(() => {
			const call = document.querySelector('script').textContent.match(/^view\(.*$/m)[0];
			document.getElementById('boxes').replaceChildren();
			window.eval(call);
		});
		const brief = boxes => boxes.map(({ tooltip, caption, fill }) => ({ tooltip, caption, fill }));
		assert.deepEqual(brief(await boxesOf(page)), brief(drawn));
	},

	async difference(page) {
		const channels = async name => (await find(page, name)).fill.match(/\d+/g).map(Number);
		const [grown, shrunk, same] = await Promise.all(['grown', 'shrunk', 'same'].map(channels));
		assert.ok(grown[0] > grown[2] + 50 && shrunk[2] > shrunk[0] + 50 && same[0] === same[2]);
	},

	async waits(page) {
		const warmth = colour => colour.match(/\d+/g)[0] - colour.match(/\d+/g)[2];
		const fillOf = async name => (await find(page, name)).fill;
		assert.ok(warmth(await fillOf('hash')) > 50 && warmth(await fillOf('read')) < -50);
		assert.equal(await fillOf('copy (kernel)'), await fillOf('hash'));
		await click(page, 'lock');
		assert.deepEqual(await page.evaluate(id => [...document.querySelector(id).children]
			.map(stop => [stop.offset.baseVal, getComputedStyle(stop).stopColor]),
		(await fillOf('lock')).match(/#\w+/)[0]), [[0.25, 'rgb(249, 171, 89)'], [0.25, 'rgb(141, 184, 236)']]);
		assert.match(await textOf(page, 'details'), /running 1\.00 ms \(25\.00%\), waiting 3\.00 ms \(75\.00%\)/);
		const mixed = await fillOf('lock');
		await search(page, 'lock');
		assert.notEqual(await fillOf('lock'), mixed);
	},

	async scriptless(page) {
		assert.equal(await page.locator('#search').count(), 0);
		const box = await page.locator('#boxes g', { hasText: 'sys_read' }).boundingBox();
		near(box.width, 0.3 * FULL_WIDTH);
	},
};

const [scenario, file] = process.argv.slice(2);
withPage(file, '', scenarios[scenario], { javaScriptEnabled: scenario !== 'scriptless' });
