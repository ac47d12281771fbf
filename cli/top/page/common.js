// Elements are made only here, and a string always becomes a text node, never markup.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(child => child != null));
  return element;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

function scaled(amount, step, units) {
  if (amount == null) return '–';
  let unit = 0;
  for (; amount >= 999.5 && unit + 1 < units.length; unit++) amount /= step;
  return Number(amount.toFixed(amount < 9.95 ? 1 : 0)) + units[unit];
}

const count = amount => scaled(amount, 1000, ['', 'k', 'M', 'G']);
const bytes = amount => scaled(amount, 1024, [' B', ' KiB', ' MiB', ' GiB']);
const seconds = amount => scaled(amount && amount * 1e6, 1000, [' µs', ' ms', ' s']);
const percent = share => (share == null ? '–' : Math.round(share * 100) + '%');

// A service keeps its colour for as long as the page is open.
const colours = new Map();
function colourOf(name) {
  if (!colours.has(name)) colours.set(name, `var(--series-${colours.size % 8})`);
  return colours.get(name);
}

const dot = name => html('span', { class: 'dot', style: `background: ${colourOf(name)}` });
