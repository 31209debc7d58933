// heatmap.js SCENARIO FILE SAMPLES: uses a heat map as a person would. heatmap.bats draws them.
'use strict';

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { withPage } = require('./browser');

const [scenario, file, samples] = process.argv.slice(2);

const cellsOf = page => page.evaluate(() => [...document.querySelectorAll('[data-cell]')].map(cell => {
	const { x, y, width, height } = cell.getBoundingClientRect();
	const [weight, flag] = cell.textContent.split('\n');
	return { at: [x + width / 2, y + height / 2], weight, flag, fill: getComputedStyle(cell).fill };
}));

const details = page => page.evaluate(() => document.getElementById('details').textContent);

// What Ctrl-C would copy.
const selected = page => page.evaluate(() => {
	const { value, selectionStart, selectionEnd } = document.activeElement;
	return value.slice(selectionStart, selectionEnd);
});

// The flag, once pd-aggregate has confirmed the weight that the page claims for it.
async function checkedChoice(page) {
	const flag = await selected(page);
	const table = execFileSync('pd-aggregate', ['-q', ...flag.split(' '), samples], { encoding: 'utf8' });
	const [, count, period] = table.match(/^#total\t.*\t(\d+)\t(\d+)$/m) ?? [, 0, 0];
	assert.match(await details(page), new RegExp(`^Chosen: ${count} samples?, period ${period} `));
	return flag;
}

async function drag(page, from, to) {
	await page.mouse.move(...from);
	await page.mouse.down();
	await page.mouse.move(...to, { steps: 3 });
	await page.mouse.up();
	return checkedChoice(page);
}

const scenarios = {
	async click(page) {
		const cells = await cellsOf(page);
		assert.ok(cells.length > 1);
		for (const cell of cells.slice(0, 20)) {
			await page.mouse.click(...cell.at);
			assert.equal(await checkedChoice(page), cell.flag);
			assert.ok((await details(page)).startsWith(`Chosen: ${cell.weight}`));
		}
		await page.keyboard.press('Escape');
		assert.equal(await page.evaluate(() => document.getElementById('span').value), '');
	},

	async drag(page) {
		const at = (await cellsOf(page)).map(cell => cell.at);
		const across = '--time 1790000000.900000000,1790000002.119999999';
		assert.equal(await drag(page, at[2], at[4]), across);
		assert.match(await details(page), /^Chosen: 3 samples, period 4500 ns \(4\.50 us\), 37\.50%/);
		assert.equal(await drag(page, at[4], at[2]), across);
		assert.equal(await drag(page, at[0], at[1]), '--time 1790000000.301000000,1790000000.339999999');
		// Out of the plot, and past the last sample.
		assert.equal(await drag(page, at[5], [1100, 20]), '--time 1790000002.500000000,1790000003.205000000');

		await page.mouse.click(...at[2]);
		await page.keyboard.down('Shift');
		await page.mouse.click(...at[4]);
		assert.equal(await checkedChoice(page), across);
	},

	async scriptless(page) {
		assert.equal(await page.evaluate(() => document.getElementById('span')), null);
		const [double, single] = await cellsOf(page);
		assert.equal(double.flag, '--time 1790000000.301000000,1790000000.319999999');
		assert.notEqual(double.fill, single.fill);
		// Nothing lies over a cell, where it would hide the tooltip.
		assert.match(await page.evaluate(at => document.elementFromPoint(...at).firstChild.textContent, double.at),
			/^2 samples, period 3000 ns/);
	},
};

withPage(file, '', scenarios[scenario], { scripts: scenario !== 'scriptless' });
