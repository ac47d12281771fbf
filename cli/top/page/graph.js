// The graph. Each service stands to the right of all that it calls. A link that passes a column
// gets a slot of its own there, so that it goes round the boxes.
const BOX = { width: 150, height: 70 };
const GAP = { x: 92, y: 20 };
const MARGIN = 22;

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
      link.stops.push(place({ column, height: 4, before: [link.stops.at(-1)] }));
    if (from.column < to.column) to.before.push(link.stops.at(-1));
    link.stops.push(to);
  }
  return columns;
}

// Within a column, stops are ordered by the height of those that lead to them.
function arrange(columns) {
  const heightOf = stops => stops.reduce((sum, stop) => sum + stop.height + GAP.y, -GAP.y);
  const pull = stop => stop.before.reduce((sum, other) => sum + other.y, 0) / stop.before.length;
  const height = Math.max(...columns.map(heightOf)) + 2 * MARGIN;

  columns.forEach((stops, column) => {
    let top = (height - heightOf(stops)) / 2;
    for (const stop of stops.sort((a, b) => pull(a) - pull(b) || 0)) {
      stop.x = 2 + column * (BOX.width + GAP.x);
      stop.y = top + stop.height / 2;
      top += stop.height + GAP.y;
    }
  });
  return { width: columns.length * (BOX.width + GAP.x) - GAP.x + 4, height };
}

// Links that meet one side of a box are spread along it.
function portOf(link, links, end, neighbour) {
  const node = link.stops.at(end);
  const all = links.filter(other => other.stops.at(end) === node)
    .sort((a, b) => a.stops.at(neighbour).y - b.stops.at(neighbour).y);
  return node.y + BOX.height * ((all.indexOf(link) + 1) / (all.length + 1) - 0.5);
}

function traceForwards(link, links) {
  const ys = link.stops.map(stop => stop.y);
  ys[0] = portOf(link, links, 0, 1);
  ys[ys.length - 1] = portOf(link, links, -1, -2);

  const start = link.stops[0].x + BOX.width;
  const tip = { x: link.stops.at(-1).x, y: ys.at(-1), angle: 0 };
  const path = link.stops.slice(1).map((stop, i) => {
    const [bend, isLast] = [stop.x - GAP.x / 2, i + 2 === ys.length];
    return `C${bend},${ys[i]} ${bend},${ys[i + 1]} ${isLast ? stop.x - 8 : stop.x},${ys[i + 1]}` +
      (isLast ? '' : `h${BOX.width}`);
  });
  const label = ys.length > 2 ? { x: link.stops[1].x + BOX.width / 2, y: ys[1] }
    : { x: start + GAP.x / 2 - 3, y: (ys[0] + ys[1]) / 2 };
  return { path: `M${start},${ys[0]}${path.join('')}`, tip, label };
}

function traceBackwards(link) {
  const [from, to] = link.stops;
  const [start, end] = [from.x + BOX.width * 0.7, to.x + BOX.width * 0.3];
  const [bottom, landing] = [from.y + BOX.height / 2, to.y + BOX.height / 2];
  const y = Math.max(bottom, landing) + 17;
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
  if (!service) return [[name === null ? 'outside the deployment' : 'not watched', 'faint']];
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
  const { width, height } = arrange(route(nodes, links));

  element.setAttribute('viewBox', `0 0 ${width} ${height}`);
  element.style.cssText = `width: 100%; min-width: ${width * 0.75}px; max-width: ${width}px`;
  element.replaceChildren(...links.map(link => drawLink(link, links)),
    ...[...nodes.values()].map(node => drawNode(node, picture.bottleneck)));
}
