const byId = id => document.getElementById(id);
const samples = [];
const drawPlots = makePlots(byId('plots'), samples);

function drawRow(service, traffic, isFirst) {
  const flow = traffic.replies ?? traffic.requests;
  const method = traffic.method.split('.').at(-1);
  const cell = (text, kind) => html('td', { class: text === '–' ? 'faint' : kind || '' }, text);

  return html('tr', { class: isFirst ? 'first' : '' },
    html('td', {}, isFirst ? [dot(service.name), service.name] : []),
    html('td', { title: traffic.method }, traffic.target ? `→ ${traffic.target}.${method}` : method),
    cell(count(traffic.rate)),
    cell(count(traffic.errors_per_second), traffic.errors_per_second > 0 && 'bad'),
    cell(seconds(traffic.p50_seconds)),
    cell(seconds(traffic.p99_seconds)),
    cell(count(traffic.in_progress)),
    cell(count(traffic.replies?.credit)),
    cell(bytes(traffic.buffered_bytes)),
    cell(percent(flow?.waiting_for_credit), flow?.waiting_for_credit > 0.5 && 'held'),
    cell(percent(flow?.waiting_for_producer)));
}

function draw({ picture, links }) {
  picture.services.forEach(service => colourOf(service.name));
  byId('verdict').textContent = picture.sentence;
  byId('verdict').className = picture.bottleneck ? 'found' : '';
  drawGraph(byId('graph'), picture, links, samples.at(-1));
  drawPlots();
  byId('traffic').replaceChildren(...picture.services.flatMap(service =>
    [...service.methods, ...service.edges].filter(traffic => traffic.calls > 0)
      .map((traffic, i) => drawRow(service, traffic, i === 0))));
}

async function refresh() {
  const data = await fetch(`data?after=${samples.at(-1)?.time_ms ?? 0}`)
    .then(response => response.json()).catch(() => null);

  setTimeout(refresh, 500);
  document.body.className = data ? '' : 'stale';
  byId('status').textContent = data ? 'live' : 'weir top has stopped';
  if (data?.samples?.length > 0) {
    samples.push(...data.samples);
    samples.splice(0, samples.length - data.history);
    draw(data);
  }
}

addEventListener('resize', drawPlots);
refresh();
