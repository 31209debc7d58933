// What the pictures' scripts share. page.c copies this file into each picture, before its own.
// Names reach the page only through textContent.
'use strict';

const SVG = 'http://www.w3.org/2000/svg';
const HTML = 'http://www.w3.org/1999/xhtml';

const byId = id => document.getElementById(id);

function assign(element, attributes) {
	for (const [name, value] of Object.entries(attributes))
		element.setAttribute(name, value);
	return element;
}

function append(parent, tag, attributes = {}, namespace = SVG) {
	return parent.appendChild(assign(document.createElementNS(namespace, tag), attributes));
}

// As "%.2f", which rounds a half to even. Only .125 and .625 then differ from toFixed().
const twoPlaces = value => (Math.abs(value) % 0.5 === 0.125 ? value - Math.sign(value) / 1000 : value).toFixed(2);

// These two word things as pd-format does.
function describeDuration(nanoseconds) {
	const units = ['ns', 'us', 'ms', 's'];
	let value = Number(nanoseconds), unit = 0;
	for (; value >= 1000 && unit + 1 < units.length; unit++)
		value /= 1000;
	return `${unit ? twoPlaces(value) : value} ${units[unit]}`;
}

function describeWeight({ samples, period }) {
	const text = `${samples} sample${Number(samples) === 1 ? '' : 's'}, period ${period}`;
	const unit = byId('unit').textContent;
	if (unit)
		return `${text} ${unit}`;
	return period < 1000 ? `${text} ns` : `${text} ns (${describeDuration(period)})`;
}
