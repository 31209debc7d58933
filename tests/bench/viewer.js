// viewer.js FILE: prints the milliseconds that a flame graph takes to open, for its slowest key, and
// for its slowest zoom.
'use strict';

const { withPage } = require('../consumers/browser');
const { FlamePage } = require('../consumers/flame-page');

// From the event to the start of the frame after the one that shows it.
async function time(page, type, action) {
	await page.evaluate(type => {
		window.elapsed = new Promise(resolve => addEventListener(type, () => {
			const start = performance.now();
			requestAnimationFrame(() => requestAnimationFrame(() => resolve(performance.now() - start)));
		}, { capture: true, once: true }));
	}, type);
	await action();
	return page.evaluate(() => window.elapsed);
}

withPage(process.argv[2], '', async page => {
	const opening = await page.evaluate(() => performance.now());
	// A browser that has just started is still busy with that.
	await new Promise(resolve => setTimeout(resolve, 2000));
	const flame = new FlamePage(page), keys = [];
	const [x, y] = (await flame.find('all')).at;
	const zooms = [
		await time(page, 'click', () => page.mouse.click(x + 500, y - 4 * 17)),
		await time(page, 'keydown', () => page.keyboard.press('Escape')),
	];
	await flame.press('/');
	for (const key of 'ion17')
		keys.push(await time(page, 'keydown', () => page.keyboard.press(key)));
	console.log(opening, Math.max(...keys), Math.max(...zooms));
});
