// Opens a local file in headless Chromium, and fails on anything that a page must never do.
'use strict';

const assert = require('node:assert/strict');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { chromium } = require('playwright-core');

const OFFLINE = ['--disable-gpu', '--disable-quic', '--disable-background-networking',
	'--disable-component-update', '--disable-sync'];

async function withPage(file, fragment, action, options = {}) {
	const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: OFFLINE });
	try {
		const page = await browser.newPage({ viewport: { width: 1200, height: 700 }, ...options });
		const faults = [];
		page.setDefaultTimeout(120000);
		page.on('pageerror', error => faults.push(error.message));
		page.on('dialog', dialog => {
			faults.push(`dialog: ${dialog.message()}`);
			return dialog.dismiss();
		});
		await page.route(/^https?:/, route => {
			faults.push(`request: ${route.request().url()}`);
			return route.abort();
		});
		await page.goto(pathToFileURL(path.resolve(file)) + fragment);
		await action(page);
		assert.deepEqual(faults, []);
	} finally {
		await browser.close();
	}
}

module.exports = { withPage };
