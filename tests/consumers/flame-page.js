// A flame graph in a browser, as a person sees and works it.
'use strict';

const assert = require('node:assert/strict');
const { settle } = require('./browser');

class FlamePage {
	constructor(page) {
		this.page = page;
	}

	text(id) {
		return this.page.evaluate(id => document.getElementById(id).textContent, id);
	}

	rect(id) {
		return this.page.evaluate(id => document.getElementById(id).getBoundingClientRect().toJSON(), id);
	}

	scrollTop() {
		return this.page.evaluate(() => document.getElementById('pane').scrollTop);
	}

	async scrollTo(top) {
		await this.page.evaluate(top => document.getElementById('pane').scrollTo(0, top), top);
		await settle(this.page);
	}

	// The width of the root.
	async fullWidth() {
		return (await this.rect('graph')).width - 24;
	}

	// Each with a point inside its box.
	captions() {
		return this.page.evaluate(() => [...document.querySelectorAll('#captions text')].map(text => {
			const { x, y, height, right } = text.getBoundingClientRect();
			return { caption: text.textContent, at: [x + 2, y + height / 2], right };
		}));
	}

	// The colour that is on top at a point, or null for none.
	colourAt(at) {
		return this.page.evaluate(([x, y]) => {
			const origin = document.getElementById('graph').getBoundingClientRect();
			const point = new DOMPoint(x - origin.x, y - origin.y);
			const top = [...document.querySelectorAll('#graph path')].findLast(path => path.isPointInFill(point));
			return top ? getComputedStyle(top).fill : null;
		}, at);
	}

	// What the pointer shows there, or null.
	async frameAt(at) {
		await this.page.mouse.move(...at);
		if (await this.page.evaluate(() => document.getElementById('tip').hidden))
			return null;
		const tooltip = await this.text('tip');
		const box = await this.page.evaluate(() => {
			const origin = document.getElementById('graph').getBoundingClientRect();
			const { x, y, width } = document.getElementById('pointed');
			return { x: origin.x + x.baseVal.value, y: origin.y + y.baseVal.value, width: width.baseVal.value };
		});
		return { ...box, at, tooltip, name: tooltip.split('\n')[0], fill: await this.colourAt(at) };
	}

	async find(caption) {
		const found = (await this.captions()).find(each => each.caption === caption);
		return found && this.frameAt(found.at);
	}

	async clickAt(at) {
		await this.page.mouse.click(...at);
		await settle(this.page);
	}

	async click(caption) {
		const frame = await this.find(caption);
		assert.ok(frame, `${caption} is not drawn`);
		await this.clickAt(frame.at);
	}

	async clickOn(id) {
		const { x, y, width, height } = await this.rect(id);
		await this.clickAt([x + width / 2, y + height / 2]);
	}

	async press(...keys) {
		for (const key of keys)
			await this.page.keyboard.press(key);
		await settle(this.page);
	}

	async marked() {
		const marks = await this.page.evaluate(() => getComputedStyle(document.getElementById('matches')).fill);
		const captions = await this.captions();
		const fills = await Promise.all(captions.map(({ at }) => this.colourAt(at)));
		return captions.filter((_, i) => fills[i] === marks).map(({ caption }) => caption).sort();
	}

	// Types in place of the last search, and gives the answer.
	async search(text) {
		await this.page.keyboard.down('Control');
		await this.page.keyboard.press('f');
		await this.page.keyboard.up('Control');
		await this.page.keyboard.type(text);
		return this.text('found');
	}

	async travel(steps) {
		await this.page.evaluate(steps => new Promise(resolve => {
			addEventListener('popstate', resolve, { once: true });
			history.go(steps);
		}).then(() => null), steps);
		await settle(this.page);
	}
}

module.exports = { FlamePage };
