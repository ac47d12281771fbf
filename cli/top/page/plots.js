// A plot for each figure, with a line for each service. `least` is the lowest top of its scale.
const PLOTS = [
  { key: 'rate', title: 'Items or calls a second', format: count, least: 10 },
  { key: 'backpressure', title: 'Waiting for credit', format: percent, least: 1 },
  { key: 'cpu', title: 'CPU, of one core', format: percent, least: 0.1 },
  { key: 'p99_seconds', title: 'Latency of unary calls, p99', format: seconds, least: 1e-4 },
  { key: 'errors_per_second', title: 'Errors a second', format: count, least: 1 },
  { key: 'resident_bytes', title: 'Memory', format: bytes, least: 2 ** 20, unit: 2 ** 20 },
];
const FRAME = { left: 52, top: 12, bottom: 94 };

function roundedUp(amount, unit = 1) {
  const power = unit * 10 ** Math.floor(Math.log10(amount / unit));
  return power * [1, 2, 4, 6, 8, 10].find(step => step * power >= amount * 0.999);
}

const valueOf = (sample, name, key) => sample.services.find(each => each.name === name)?.[key];

// The line breaks where a figure is missing.
function trace(samples, name, key, x, y) {
  let isDrawing = false;
  return samples.map(sample => {
    const value = valueOf(sample, name, key);
    const point = `${x(sample.time_ms).toFixed(1)},${y(value).toFixed(1)}`;
    const step = value == null ? '' : isDrawing ? `L${point}` : `M${point}h0`;
    isDrawing = value != null;
    return step;
  }).join('');
}

function drawReadout(plot, samples, names, x) {
  if (plot.pointer == null) {
    plot.readout.replaceChildren();
    return;
  }
  const distance = sample => Math.abs(x(sample.time_ms) - plot.pointer);
  const sample = samples.reduce((best, each) => (distance(each) < distance(best) ? each : best));
  const at = x(sample.time_ms);

  plot.canvas.append(svg('path', { class: 'rule', d: `M${at},${FRAME.top}V${FRAME.bottom}` }));
  plot.readout.style.cssText = at > plot.canvas.clientWidth / 2 ? 'left: 14px' : 'right: 14px';
  plot.readout.replaceChildren(
    html('div', { class: 'faint' }, new Date(sample.time_ms).toLocaleTimeString()),
    ...names.map(name => html('div', {}, html('span', {}, dot(name), name),
      plot.format(valueOf(sample, name, plot.key)))));
}

function drawPlot(plot, samples) {
  const names = samples.at(-1).services.map(service => service.name);
  const values = samples.flatMap(sample => sample.services.map(service => service[plot.key]));
  const most = roundedUp(values.reduce((a, b) => Math.max(a, b ?? 0), plot.least), plot.unit);
  const now = samples.at(-1).time_ms;
  const span = Math.max(now - samples[0].time_ms, 30000);
  const right = plot.canvas.clientWidth - 2;
  const x = time => right - ((now - time) / span) * (right - FRAME.left);
  const y = value => FRAME.bottom - (value / most) * (FRAME.bottom - FRAME.top);
  const label = (text, at, anchor) => svg('text', { class: 'faint', ...at, 'text-anchor': anchor }, text);
  const ago = span < 120000 ? `${Math.round(span / 1000)} s` : `${Math.round(span / 60000)} min`;

  plot.canvas.replaceChildren(
    ...[0, most / 2, most].flatMap(level => [
      svg('path', { class: 'rule', d: `M${FRAME.left},${y(level)}H${right}` }),
      label(level ? plot.format(level) : '0', { x: FRAME.left - 7, y: y(level) + 4 }, 'end')]),
    label(`${ago} ago`, { x: FRAME.left, y: FRAME.bottom + 15 }, 'start'),
    label('now', { x: right, y: FRAME.bottom + 15 }, 'end'),
    ...names.map(name => svg('path', {
      class: 'series', style: `stroke: ${colourOf(name)}`, d: trace(samples, name, plot.key, x, y),
    })));
  drawReadout(plot, samples, names, x);
}

// Returns a function that draws them all from `samples`, as they then are.
function makePlots(parent, samples) {
  const draw = plot => samples.length > 0 && drawPlot(plot, samples);

  for (const plot of PLOTS) {
    plot.canvas = svg('svg', { role: 'img', 'aria-label': plot.title });
    plot.readout = html('div', { class: 'readout' });
    const figure = html('figure', { class: 'card plot' },
      html('figcaption', {}, plot.title), plot.canvas, plot.readout);
    const point = pointer => {
      plot.pointer = pointer;
      draw(plot);
    };
    figure.onpointermove = event => point(event.clientX - plot.canvas.getBoundingClientRect().left);
    figure.onpointerleave = () => point(null);
    parent.append(figure);
  }
  return () => PLOTS.forEach(draw);
}
