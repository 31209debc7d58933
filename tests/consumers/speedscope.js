// speedscope.js FILE: opens the file in speedscope itself, and prints what speedscope holds once it
// has imported it: "PROFILE<tab>STACK<tab>WEIGHT" for each stretch of samples, in time order.
'use strict';

const fs = require('node:fs');
const path = require('node:path');
const { withPage } = require('./browser');

const file = process.argv[2];
const loader = path.resolve('speedscope-loader.js');
const base64 = fs.readFileSync(file).toString('base64');
fs.writeFileSync(loader, `speedscope.loadFileFromBase64(${JSON.stringify(path.basename(file))}, "${base64}")`);

withPage(require.resolve('speedscope/dist/release/index.html'), `#localProfilePath=${loader}`, async page => {
	await page.waitForFunction(() => document.title.endsWith(' - speedscope'));
	await page.evaluate(() => {
		URL.createObjectURL = blob => (window.exported = blob) && '#';
	});
	await page.locator('::-p-text(Export)').click();
	const { shared, profiles } = JSON.parse(await page.evaluate(() => window.exported.text()));
	for (const profile of profiles) {
		const stack = [];
		let time = profile.startValue;
		for (const event of profile.events) {
			if (event.at > time)
				console.log([profile.name, stack.join(';'), event.at - time].join('\t'));
			time = event.at;
			if (event.type === 'O')
				stack.push(shared.frames[event.frame].name);
			else
				stack.pop();
		}
	}
});
