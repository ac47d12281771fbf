// The graph. Each service stands to the right of all that it calls. A link that passes a column
// gets a slot of its own there, so that it goes round the boxes.
const BOX = { width: 150, height: 70 };
const GAP = 20; // between the stops of a column
const RUN = 78; // the level part of a link, which bears its label
const BEND = 56;
const MARGIN = 20;

function gatherNodes(picture, links, sample) {
  const nodes = new Map(picture.services.map((service, i) =>
    [service.name, { name: service.name, service, figures: sample.services[i] }]));
  for (const name of links.flatMap(link => [link.callee, link.caller]))
    if (!nodes.has(name)) nodes.set(name, { name });
  return nodes;
}

// What the manifest says that a service needs is drawn even before there is traffic.
function withNeeds(picture, links) {
  const needs = picture.services.flatMap(service =>
    service.needs.map(callee => ({ caller: service.name, callee })));
  return links.concat(needs.filter(need =>
    !links.some(link => link.caller === need.caller && link.callee === need.callee)));
}

// A link that closes a cycle is ignored.
function columnOf(node, nodes, links) {
  if (node.column === undefined) {
    node.column = -1;
    node.column = 1 + Math.max(-1, ...links.filter(link => link.caller === node.name)
      .map(link => columnOf(nodes.get(link.callee), nodes, links)));
  }
  return node.column;
}

// Gives each link its stops, and returns the columns of stops.
function route(nodes, links) {
  const columns = [];
  const place = stop => {
    (columns[stop.column] ??= []).push(stop);
    return stop;
  };
  for (const node of nodes.values()) {
    columnOf(node, nodes, links);
    place(Object.assign(node, { height: BOX.height, before: [] }));
  }
  for (const link of links) {
    const [from, to] = [nodes.get(link.callee), nodes.get(link.caller)];
    link.stops = [from];
    for (let column = from.column + 1; column < to.column; column++)
      link.stops.push(place({ column, height: 24, before: [link.stops.at(-1)] }));
    if (from.column < to.column) to.before.push(link.stops.at(-1));
    link.stops.push(to);
  }
  return columns;
}

// Each stop goes level with those that lead to it, as nearly as its neighbours allow.
function stack(stops) {
  const mean = numbers => numbers.reduce((sum, each) => sum + each, 0) / (numbers.length || 1);
  let bottom = -Infinity;

  for (const stop of stops) stop.wish = mean(stop.before.map(other => other.y));
  for (const stop of stops.sort((a, b) => a.wish - b.wish)) {
    stop.y = Math.max(stop.wish, bottom + GAP + stop.height / 2);
    bottom = stop.y + stop.height / 2;
  }
  const shift = mean(stops.map(stop => stop.y - stop.wish));
  for (const stop of stops) stop.y -= shift;
}

// Returns the box around them all.
function arrange(columns) {
  let right = 0;
  columns.forEach((stops, column) => {
    stack(stops);
    const isLevel = stops.every(stop => stop.before.every(other => Math.abs(other.y - stop.y) < 1));
    const x = column === 0 ? 2 : right + RUN + (isLevel ? 8 : BEND);
    for (const stop of stops) stop.x = x;
    right = x + BOX.width;
  });
  const top = Math.min(...columns.flat().map(stop => stop.y - stop.height / 2)) - MARGIN / 2;
  const bottom = Math.max(...columns.flat().map(stop => stop.y + stop.height / 2)) + MARGIN;
  return { top, width: right + 2, height: bottom - top };
}

// Links that meet one side of a box are spread along it.
function portOf(link, links, end, neighbour) {
  const node = link.stops.at(end);
  const all = links.filter(other => other.stops.at(end) === node)
    .sort((a, b) => a.stops.at(neighbour).y - b.stops.at(neighbour).y);
  return node.y + BOX.height * ((all.indexOf(link) + 1) / (all.length + 1) - 0.5);
}

// The label goes at the end where links are fewer, or in a slot if the link has one.
function traceForwards(link, links) {
  const { stops } = link;
  const ys = stops.map(stop => stop.y);
  ys[0] = portOf(link, links, 0, 1);
  ys[ys.length - 1] = portOf(link, links, -1, -2);
  const crowd = end => links.filter(other => other.stops.at(end) === stops.at(end)).length;
  const bendsFirst = crowd(0) > crowd(-1);
  const [start, end] = [stops[0].x + BOX.width, stops.at(-1).x - 8];

  const bends = stops.slice(1).map((stop, i) => {
    const from = stops[i].x + BOX.width + (bendsFirst ? 0 : RUN);
    const to = stop.x - 8 - (bendsFirst ? RUN : 0);
    return `H${from}C${(from + to) / 2},${ys[i]} ${(from + to) / 2},${ys[i + 1]} ${to},${ys[i + 1]}`;
  });
  const label = stops.length > 2 ? { x: stops[1].x + BOX.width / 2, y: ys[1] }
    : bendsFirst ? { x: end - RUN / 2, y: ys[1] } : { x: start + RUN / 2 + 2, y: ys[0] };
  const tip = { x: end + 8, y: ys.at(-1), angle: 0 };
  return { path: `M${start},${ys[0]}${bends.join('')}H${end}`, tip, label };
}

function traceBackwards(link) {
  const [from, to] = link.stops;
  const [start, end] = [from.x + BOX.width * 0.7, to.x + BOX.width * 0.3];
  const [bottom, landing] = [from.y + BOX.height / 2, to.y + BOX.height / 2];
  const y = Math.max(bottom, landing) + 16;
  return {
    path: `M${start},${bottom}V${y}H${end}V${landing + 8}`,
    tip: { x: end, y: landing, angle: -90 },
    label: { x: (start + end) / 2, y: y + 4 },
  };
}

function drawLink(link, links) {
  const isForward = link.stops[0].column < link.stops.at(-1).column;
  const { path, tip, label } = isForward ? traceForwards(link, links) : traceBackwards(link);
  const kind = link.backpressure > 0.5 ? 'held' : link.rate > 0 ? 'flowing' : 'unmeasured';
  const below = link.errors_per_second > 0 ? [`${count(link.errors_per_second)} errors/s`, 'bad']
    : link.backpressure != null ? [`${percent(link.backpressure)} held`, 'pressure']
    : link.p99_seconds != null ? [`p99 ${seconds(link.p99_seconds)}`, 'faint'] : null;

  return svg('g', { class: `link ${kind}` },
    svg('path', { class: 'wire', d: path, 'stroke-width': 1.25 + Math.log10(1 + (link.rate ?? 0)) / 2 }),
    svg('path', {
      class: 'tip', d: 'M0,0l-10,-5.5v11z',
      transform: `translate(${tip.x},${tip.y}) rotate(${tip.angle})`,
    }),
    link.rate == null ? null : svg('text', { x: label.x, y: label.y - 9 }, `${count(link.rate)}/s`),
    below && isForward ? svg('text', { class: below[1], x: label.x, y: label.y + 18 }, below[0]) : null);
}

function describe({ name, service, figures }) {
  if (!service) return [[name === null ? 'other callers' : 'not watched', 'faint']];
  const state = service.processes.find(each => each.state !== 'ready')?.state ?? service.state;
  const notes = [
    state !== 'ready' && state,
    service.processes.length > 1 && `×${service.processes.length}`,
    service.restarts > 0 && `${service.restarts} restart${service.restarts > 1 ? 's' : ''}`,
  ].filter(Boolean);
  const isWell = state === 'ready' || state === 'finished';
  return [
    [`CPU ${percent(figures.cpu)}` + (figures.busy == null ? '' : ` · busy ${percent(figures.busy)}`), 'faint'],
    [(isWell ? [bytes(figures.resident_bytes), ...notes] : notes).join(' · '), isWell ? 'faint' : 'bad'],
  ];
}

function shortened(name) {
  const letters = [...name];
  return letters.length <= 15 ? name : `${letters.slice(0, 7).join('')}…${letters.slice(-7).join('')}`;
}

// The consumer's name is null, both here and in a verdict.
function drawNode(node, bottleneck) {
  const isAccused = bottleneck !== null && bottleneck.service === node.name;
  const name = node.name ?? 'consumers';
  const lines = describe(node);
  const top = lines.length > 1 ? 22 : 31;

  return svg('g', {
    class: `node${node.service ? '' : ' outside'}${isAccused ? ' accused' : ''}`,
    transform: `translate(${node.x},${node.y - BOX.height / 2})`,
  },
  svg('title', {}, name),
  svg('rect', { ...BOX, rx: 9 }),
  node.service ? svg('circle', { cx: 15, cy: top - 5, r: 4, style: `fill: ${colourOf(name)}` }) : null,
  svg('text', { class: 'name', x: node.service ? 25 : 11, y: top }, shortened(name)),
  lines.map(([text, kind], i) => svg('text', { class: kind, x: 11, y: top + 19 + 17 * i }, text)));
}

function drawGraph(element, picture, measured, sample) {
  const links = withNeeds(picture, measured);
  const nodes = gatherNodes(picture, links, sample);
  const { top, width, height } = arrange(route(nodes, links));

  element.setAttribute('viewBox', `0 ${top} ${width} ${height}`);
  element.style.cssText = `width: 100%; min-width: ${width * 0.75}px; max-width: ${width}px`;
  element.replaceChildren(...links.map(link => drawLink(link, links)),
    ...[...nodes.values()].map(node => drawNode(node, picture.bottleneck)));
}
