// Runs in a browser, as a client of site.proto, and sets `outcome` to "passed" or an error.
'use strict';

globalThis.Buffer = require('buffer').Buffer;
const { RSocketConnector } = require('rsocket-core');
const { WebsocketClientTransport } = require('rsocket-websocket-client');
const { encodeRoute } = require('rsocket-composite-metadata');

const addresses = Object.fromEntries(new URLSearchParams(location.search));
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const tally = async () => (await fetch(`${addresses.http}/site.Site/GetTally`, post({}))).json();

function post(message) {
  const headers = { 'Content-Type': 'application/json' };
  return { method: 'POST', headers, body: JSON.stringify(message) };
}

function expect(actual, expected, what) {
  if (String(actual) !== String(expected)) throw new Error(`${what}: ${actual}, not ${expected}`);
}

async function until(condition) {
  while (!(await condition())) await sleep(5);
}

async function driveStream() {
  const socket = await new RSocketConnector({
    setup: { dataMimeType: 'application/json', metadataMimeType: 'message/x.rsocket.routing.v0' },
    transport: new WebsocketClientTransport({ url: addresses.ws }),
  }).connect();
  const ids = [];
  const request = { data: Buffer.from('{}'), metadata: encodeRoute('site.Site.Download') };
  const stream = socket.requestStream(request, 3, {
    onNext: ({ data }) => ids.push(JSON.parse(data).id),
    onError: report,
    onComplete: () => report('an endless stream completed'),
  });

  await until(() => ids.length >= 3);
  expect((await tally()).produced, 3, 'produced for request(3)');
  stream.request(2);
  await until(() => ids.length >= 5);
  expect((await tally()).produced, 5, 'produced for request(2) more');
  expect(ids, [1, 2, 3, 4, 5], 'items');
  stream.cancel();
  await until(async () => !(await tally()).open);
}

async function readEvents() {
  const source = new EventSource(`${addresses.http}/site.Site/Download?message={"failAt":3}`);
  const ids = [];
  source.onmessage = ({ data }) => ids.push(JSON.parse(data).id);
  const { data } = await new Promise((resolve) => (source.onerror = resolve));
  source.close();
  expect(ids, [1, 2], 'events');
  expect(JSON.parse(data).code, 'data_loss', 'the late error');
}

async function beRefused() {
  const socket = new WebSocket(addresses.foreign);
  const event = await new Promise((resolve) => (socket.onopen = socket.onerror = resolve));
  expect(event.type, 'error', 'a listener that does not allow this origin');
}

function report(outcome) {
  window.outcome ??= String(outcome);
}

driveStream().then(readEvents).then(beRefused).then(() => report('passed'), report);
