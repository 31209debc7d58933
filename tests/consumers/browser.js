// Opens a local file in a headless browser, and fails on anything that a page must never do.
// ENGINE is chrome or firefox; CHROMIUM and FIREFOX name the programs.
'use strict';

const assert = require('node:assert/strict');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const puppeteer = require('puppeteer-core');

const ENGINE = process.env.ENGINE ?? 'chrome';
const SETTINGS = {
	chrome: {
		executablePath: process.env.CHROMIUM,
		downloadBehavior: { policy: 'deny' },
		args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update',
			'--disable-sync', ...process.getuid() === 0 ? ['--no-sandbox'] : []],
	},
	firefox: { executablePath: process.env.FIREFOX, extraPrefsFirefox: { 'network.dns.disabled': true } },
};
const PATIENCE = 120000;

async function withPage(file, fragment, action, { scripts = true, width = 1200, height = 700 } = {}) {
	const browser = await puppeteer.launch(
		{ browser: ENGINE, defaultViewport: { width, height }, timeout: PATIENCE, ...SETTINGS[ENGINE] });
	try {
		const page = await browser.newPage();
		const faults = [];
		page.setDefaultTimeout(PATIENCE);
		page.on('pageerror', error => faults.push(error.message));
		page.on('dialog', dialog => {
			faults.push(`dialog: ${dialog.message()}`);
			return dialog.dismiss();
		});
		page.on('request', request => /^https?:/.test(request.url()) && faults.push(`request: ${request.url()}`));
		if (!scripts)
			await page.setJavaScriptEnabled(false);
		await page.goto(pathToFileURL(path.resolve(file)) + fragment);
		if (scripts)
			await settle(page);
		await action(page);
		assert.deepEqual(faults, []);
	} finally {
		await browser.close();
	}
}

// Waits until what has happened so far is on the screen.
const settle = page => page.evaluate(() =>
	new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve))));

module.exports = { ENGINE, settle, withPage };
