// flamegraph.js SCENARIO FILE: uses a flame graph as a person would. flamegraph.bats draws them.
'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const { settle, withPage } = require('./browser');
const { FlamePage } = require('./flame-page');

const [scenario, file] = process.argv.slice(2);

const near = (actual, expected) => assert.ok(Math.abs(actual - expected) < 1.5, `${actual} is not ${expected}`);
const channels = colour => colour.match(/\d+/g).map(Number);
const warmth = colour => channels(colour)[0] - channels(colour)[2];
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

// Everything that works the graph is in the window, and nothing lies on anything else.
async function expectTidy(flame) {
	const { width, height } = flame.page.viewport();
	const ids = ['heading', 'search', 'regex', 'reset', 'about', 'legend', 'pane', 'details'];
	const rects = await Promise.all(ids.map(id => flame.rect(id)));
	rects.forEach((rect, i) => {
		assert.ok(rect.width > 10 && rect.left >= 0 && rect.right <= width && rect.top >= 0 && rect.bottom <= height,
			`${ids[i]} is out of sight at ${width} pixels`);
		rects.slice(0, i).forEach((other, j) => assert.ok(!overlap(rect, other), `${ids[i]} overlaps ${ids[j]}`));
	});
	assert.ok((await flame.rect('pane')).height > height / 2);
}

const scenarios = {
	async zoom(flame) {
		const full = await flame.fullWidth();
		near((await flame.find('parse')).width, 0.6 * full);
		await flame.click('handle');
		near((await flame.find('handle')).width, full);
		near((await flame.find('parse')).width, full * 6 / 9);
		near((await flame.find('sys_read')).x, 12 + full * 6 / 9);
		assert.equal(await flame.find('flush'), undefined);
		assert.match(await flame.text('details'), /^handle8 samples, period 9000 ns .* 90\.00%$/);

		await flame.clickOn('reset');
		near((await flame.find('flush')).width, 0.1 * full);
		await flame.click('flush');
		assert.equal(await flame.find('handle'), undefined);
		await flame.press('Escape');
		near((await flame.find('handle')).width, 0.9 * full);
	},

	async search(flame) {
		assert.equal(await flame.search('SYS_r'), 'Matched: 30.00%');
		assert.equal(await flame.search('sys_|flush'), 'No match');
		await flame.clickOn('regex');
		assert.equal(await flame.text('found'), 'Matched: 40.00%');
		assert.deepEqual(await flame.marked(), ['flush', 'sys_read']);
		// One match lies on the other, and its weight counts once.
		assert.equal(await flame.search('^handle$|parse'), 'Matched: 90.00%');
		assert.match(await flame.search('main('), /^Invalid expression: \w/);
		await flame.search('main');
		await flame.press('Escape');
		assert.deepEqual(await flame.marked(), []);
	},

	// The names are C++, and some are drawn shortened or cut.
	async plainText(flame) {
		const captions = (await flame.captions()).map(({ caption }) => caption).filter(caption => caption !== 'all');
		assert.ok(captions.includes('scope::of::work') && captions.some(caption => caption.endsWith('…')), `${captions}`);
		for (const caption of captions) {
			await flame.search(caption);
			assert.ok((await flame.marked()).includes(caption), `${caption} is not found`);
		}
		assert.equal(await flame.search('operator*'), 'Matched: 20.00%');
		assert.equal(await flame.search('char*'), 'Matched: 25.00%');
	},

	async kinds(flame) {
		const frames = [];
		for (const caption of ['handle', 'parse', 'sys_read', 'server', '[truncated]'])
			frames.push(await flame.find(caption));
		assert.equal(new Set(frames.map(frame => frame.fill)).size, frames.length);
		assert.equal(frames[1].name, 'parse (inlined)');
		assert.match(await flame.text('about'), /Note: 10\.0% of the weight has broken stacks/);
		assert.equal(await flame.page.title(), 'Flame graph');
	},

	async hostile(flame) {
		const script = '</script><script>window.hacked=1</script>';
		const captions = await flame.captions();
		assert.equal(captions.length, 1 + 3 * Number(process.env.NAME_COUNT));
		for (const { caption, at, right } of captions) {
			const { x, width } = await flame.frameAt(at);
			assert.ok(right <= x + width, `${caption} overflows`);
		}
		await flame.search('</script>');
		assert.equal((await flame.marked()).length, 2);
		await flame.press('Enter');
		assert.equal(await flame.text('name'), script);
		await flame.page.reload();
		await settle(flame.page);
		assert.equal((await flame.marked()).length, 2);
		assert.deepEqual([await flame.text('heading'), await flame.page.title()], Array(2).fill('<b>&amp;</b>'));
		assert.deepEqual(await flame.page.evaluate(() =>
			[Boolean(window.hacked), document.querySelectorAll('script').length, document.querySelector('img')]),
		[false, 1, null]);
	},

	async needle(flame) {
		assert.equal(await flame.find('needle'), undefined);
		assert.equal(await flame.search('needle'), 'Matched: 0.01%');
		assert.notEqual(await flame.page.evaluate(() => document.getElementById('matches').getBBox().width), 0);
		await flame.press('Enter');
		assert.equal(await flame.text('details'), 'needle1 sample, period 1 cycles, 0.01%');
		assert.ok((await flame.rect('chosen')).width >= 2);
	},

	// Far more frames than are ever drawn, of which SHARE percent lie under a `hot` one.
	async large(flame) {
		const elements = () => flame.page.evaluate(() => document.querySelectorAll('#graph *').length);
		assert.ok(await elements() < 2000);
		await flame.page.evaluate(() => {
			window.changed = new Set();
			new MutationObserver(changes => changes.forEach(({ target }) => window.changed.add(target.id)))
				.observe(document.getElementById('graph'), { subtree: true, attributes: true, childList: true });
		});
		assert.equal(await flame.search('hot'), `Matched: ${process.env.SHARE}%`);
		assert.deepEqual(await flame.page.evaluate(() => [...window.changed]), ['matches']);
	},

	// Every stack goes on above main, in a frame that is far thinner than a pixel.
	async holes(flame) {
		const { x, y, width } = await flame.find('main');
		const names = new Set();
		for (let left = 0; left < width; left += 37) {
			const frame = await flame.frameAt([x + left + 0.5, y - 8]);
			assert.ok(frame?.fill, `there is a hole at ${left}`);
			names.add(frame.name);
		}
		assert.equal(names.size, Math.ceil(width / 37));
		const { name, at } = await flame.frameAt([x + 100, y - 8]);
		await flame.clickAt(at);
		near((await flame.find(name)).width, width);
	},

	async address(flame) {
		const { page } = flame;
		await flame.click('handle');
		await flame.click('sys_read');
		await flame.search('read');
		const view = async () => [(await flame.captions()).map(({ caption }) => caption).sort(), await flame.text('found')];
		const shown = await view(), address = page.url().split('#')[0] + await page.evaluate(() => location.hash);
		assert.deepEqual(shown, [['all', 'handle', 'main', 'server', 'sys_read'], 'Matched: 30.00%']);

		await flame.travel(-1);
		assert.deepEqual(await view(), [shown[0], '']);
		await flame.travel(-1);
		assert.ok(await flame.find('parse'));
		await flame.travel(-1);
		assert.ok(await flame.find('flush'));
		await flame.travel(3);
		assert.deepEqual(await view(), shown);

		for (const [url, expected] of [[address, 5], [address.replace(/zoom=[\d.]+/, 'zoom=99999.7'), 9]]) {
			await page.goto('about:blank');
			await page.goto(url);
			await settle(page);
			assert.equal((await flame.captions()).length, expected);
			assert.equal(await flame.text('found'), 'Matched: 30.00%');
		}
	},

	// The graph is several windows tall, and has many notes.
	async tall(flame) {
		const inSight = async caption => {
			const pane = await flame.rect('pane'), found = (await flame.captions()).find(each => each.caption === caption);
			return Boolean(found) && found.at[1] > pane.top && found.at[1] < pane.bottom;
		};
		assert.match(await flame.text('about'), /\d\d notes/);
		assert.ok(await inSight('all'));
		await expectTidy(flame);
		await flame.press('Home');
		await flame.page.waitForFunction(() => document.getElementById('pane').scrollTop === 0);
		await flame.scrollTo(900);
		await expectTidy(flame);
		const pane = await flame.rect('pane');
		const frame = await flame.frameAt([100, pane.top + 100]);
		assert.ok(await inSight(frame.name));
		await flame.clickAt(frame.at);
		assert.equal((await flame.frameAt([101, frame.at[1]])).name, frame.name);
		await flame.press('Escape');
		assert.equal(await flame.scrollTop(), 900);
		await flame.search('f1');
		await flame.press('Escape');
		assert.equal(await flame.scrollTop(), 900);
	},

	async narrow(flame) {
		for (const width of [1200, 900, 600, 360]) {
			await flame.page.setViewport({ width, height: 700 });
			await flame.page.waitForFunction(width => innerWidth === width, {}, width);
			await flame.page.mouse.move(0, 0);
			await settle(flame.page);
			await expectTidy(flame);
			const root = await flame.find('all');
			assert.ok(root.x + root.width <= width && root.width > width - 50);
		}
		assert.equal(await flame.search('parse'), 'Matched: 60.00%');
	},

	async longName(flame) {
		const name = process.env.NAME;
		const { at, tooltip } = await flame.frameAt((await flame.captions()).find(({ caption }) => caption.startsWith('long')).at);
		assert.ok(tooltip.startsWith(name));
		await flame.clickAt(at);
		assert.equal(await flame.text('name'), name);
		const [whole, room] = [await flame.rect('name'), await flame.rect('details')];
		assert.ok(whole.right <= room.right && whole.bottom <= room.bottom && room.bottom <= 700);
		await flame.clickOn('copy');
		await flame.page.waitForFunction(() => document.getElementById('copy').textContent === 'Copied');
		await flame.press('/');
		await flame.page.keyboard.down('Control');
		await flame.page.keyboard.press('v');
		await flame.page.keyboard.up('Control');
		await flame.page.waitForFunction(name => document.getElementById('search').value === name, {}, name);
	},

	async keys(flame) {
		const after = async (...keys) => {
			await flame.press(...keys);
			return flame.text('name');
		};
		assert.equal(await after('ArrowUp'), 'server');
		assert.equal(await after('ArrowLeft'), 'logger');
		assert.equal(await after('ArrowLeft', 'ArrowRight', 'ArrowUp', 'ArrowUp', 'ArrowUp'), 'parse');
		assert.equal(await after('ArrowRight', 'Enter'), 'sys_read');
		near((await flame.find('sys_read')).width, await flame.fullWidth());
		assert.equal(await after('ArrowDown', 'ArrowDown', 'ArrowUp', 'ArrowUp'), 'sys_read');
		assert.equal(await after('Escape', '/', 'l', 'Enter'), 'logger');
		assert.equal(await after('Enter'), 'flush');
		assert.equal(await after('Tab', 'n', 'n', 'N'), 'handle');
	},

	async empty(flame) {
		assert.match(await flame.text('about'), /no samples to draw/);
		await flame.press('ArrowUp', 'Enter', 'n');
		await flame.clickOn('pane');
		assert.equal(await flame.search('main'), 'No match');
		assert.deepEqual(await flame.captions(), []);
	},

	// The viewer must word and colour each frame as pd-format does in the plain picture.
	async likePicture(flame) {
		const drawn = await flame.page.evaluate(text => [...new DOMParser().parseFromString(text, 'image/svg+xml')
			.querySelectorAll('#boxes g')].map(box => ({
			tooltip: box.children[0].textContent, caption: box.children[2].textContent, classes: box.getAttribute('class'),
		})), fs.readFileSync(file, 'utf8'));
		const classes = await flame.page.evaluate(() =>
			[...document.querySelectorAll('#boxes path')].map(path => path.getAttribute('class')));
		for (const { tooltip, caption } of drawn)
			assert.equal((await flame.find(caption))?.tooltip, tooltip);
		if (!drawn[0].tooltip.includes('running'))
			assert.deepEqual(new Set(classes), new Set(drawn.map(box => box.classes)));
	},

	async difference(flame) {
		const warmthOf = async caption => warmth((await flame.find(caption)).fill);
		assert.ok(await warmthOf('grown') > 50);
		assert.ok(await warmthOf('shrunk') < -50);
		assert.equal(await warmthOf('same'), 0);
		assert.equal(await warmthOf('prog'), 0);
	},

	async waits(flame) {
		const fillOf = async caption => (await flame.find(caption)).fill;
		const [warm, cold] = [await fillOf('hash'), await fillOf('read')];
		assert.ok(warmth(warm) > 50 && warmth(cold) < -50);
		assert.equal(await fillOf('copy'), warm);
		await flame.click('lock');
		const { x, y, width } = await flame.find('lock');
		const fillAt = part => flame.colourAt([x + part * width, y + 8]);
		assert.deepEqual([await fillAt(0.24), await fillAt(0.26)], [warm, cold]);
		assert.match(await flame.text('details'), /running 1\.00 ms \(25\.00%\), waiting 3\.00 ms \(75\.00%\)/);
		await flame.search('lock');
		assert.notEqual(await fillAt(0.5), cold);
	},

	// The file is a page with the picture as an image, in which no script runs.
	async image({ page }) {
		const rows = await page.evaluate(() => {
			const image = document.querySelector('img');
			const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext('2d');
			canvas.drawImage(image, 0, 0);
			const isPainted = (x, y) => canvas.getImageData(x, y, 1, 1).data[2] < 250;
			return [0, 1, 2, 3].map(row => Array.from({ length: 100 },
				(_, i) => isPainted(20 + 11 * i, image.naturalHeight - 12 - 17 * row - 3)).filter(Boolean).length);
		});
		assert.deepEqual(rows, [100, 100, 100, 100]);
	},
};

withPage(file, '', page => scenarios[scenario](new FlamePage(page)));
