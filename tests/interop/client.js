// rsocket-js as a client:  node client.js PORT bench.Bench|trial.Trial
'use strict';

const assert = require('node:assert/strict');
const { setTimeout: sleep } = require('node:timers/promises');
const { RSocketConnector } = require('rsocket-core');
const { TcpClientTransport } = require('rsocket-tcp-client');
const metadata = require('rsocket-composite-metadata');
const { Item, Count, pattern } = require('./messages');

const { WellKnownMimeType: types } = metadata;
const [port, service] = process.argv.slice(2);
const UNBOUNDED = 2 ** 31 - 1;
const STATUS = 0x300;

function connect({ dataMimeType = 'application/x-protobuf', fragment = 0, ...setup } = {}) {
  return new RSocketConnector({
    setup: { dataMimeType, metadataMimeType: types.MESSAGE_RSOCKET_COMPOSITE_METADATA.string, ...setup },
    fragmentation: { maxOutboundFragmentSize: fragment },
    transport: new TcpClientTransport({ connectionOptions: { host: '127.0.0.1', port } }),
  }).connect();
}

function request(method, data, ...entries) {
  const route = [types.MESSAGE_RSOCKET_ROUTING, metadata.encodeRoute(`${service}.${method}`)];
  return { data, metadata: metadata.encodeCompositeMetadata([route, ...entries]) };
}

// Records a stream. `done` gives the data of its items, or fails with its error.
function recorder() {
  const self = { items: [], credit: 0, onExtension() {}, cancel() {} };
  self.done = new Promise((resolve, reject) => {
    self.onError = reject;
    self.onComplete = () => resolve(self.items);
    self.onNext = ({ data }, last) => {
      self.items.push(data);
      if (last) self.onComplete();
    };
  });
  return self;
}

async function until(condition) {
  while (!(await condition())) await sleep(2);
}

async function call(socket, method, data, ...entries) {
  const reply = recorder();
  socket.requestResponse(request(method, data, ...entries), reply);
  return (await reply.done)[0];
}

function download(socket, count, credit) {
  const replies = recorder();
  replies.stream = socket.requestStream(request('Download', Count.encode(count)), credit, replies);
  return replies;
}

// Sends the items on a channel, each only when it has credit.
function channel(socket, method, items, credit) {
  const replies = recorder();
  const [first, ...rest] = items.map(Item.encode);
  replies.request = (n) => {
    for (; n > 0 && rest.length > 0; n--) replies.stream.onNext({ data: rest.shift() }, !rest.length);
  };
  replies.stream = socket.requestChannel(request(method, first), credit, !rest.length, replies);
  return replies;
}

const range = (count) => Array.from({ length: count }, (_, id) => id);
const ids = (items) => items.map((data) => Item.decode(data).id);
const numbered = (count, size) => range(count).map((id) => ({ id, payload: pattern(size) }));
const tally = async (socket, name) =>
  Item.decode(await call(socket, 'Tally', Item.encode({ payload: Buffer.from(name) }))).id;

const common = {
  async 'request-response'(socket) {
    const item = { id: 7, payload: pattern(32) };
    assert.deepEqual(Item.decode(await call(socket, 'Echo', Item.encode(item))), item);
    assert.equal((await call(socket, 'Echo', Buffer.alloc(0)))?.length ?? 0, 0);
  },

  async 'request-stream gives exactly what is asked for'(socket) {
    const replies = download(socket, { n: 1000 }, 5);
    await until(() => replies.items.length >= 5);
    await call(socket, 'Echo', Buffer.alloc(0));
    assert.equal(replies.items.length, 5);
    replies.stream.request(UNBOUNDED);
    replies.stream.request(UNBOUNDED);
    assert.deepEqual(ids(await replies.done), range(1000));
  },

  async 'a stream of requests with one reply'(socket) {
    for (const n of [1, 2, 500]) {
      const [reply] = await channel(socket, 'Upload', numbered(n, 9), 1).done;
      assert.deepEqual(Count.decode(reply), { n, payloadBytes: 9, failAt: 0 });
    }
  },

  async 'streams both ways'(socket) {
    assert.deepEqual(ids(await channel(socket, 'Chat', numbered(500, 3), UNBOUNDED).done), range(500));
  },

  async 'fragments in every shape'() {
    const socket = await connect({ fragment: 100 });
    const item = { id: 1, payload: pattern(5000) };
    assert.deepEqual(Item.decode(await call(socket, 'Echo', Item.encode(item))), item);
    const items = numbered(5, 3000);
    assert.deepEqual((await channel(socket, 'Chat', items, 9).done).map(Item.decode), items);
    socket.close();
  },

  async 'errors carry a status code and leave the connection working'(socket) {
    await assert.rejects(call(socket, 'Missing', null), { code: STATUS + 12, message: /Missing$/ });
    await assert.rejects(call(socket, 'Download', null), { code: STATUS + 12, message: /request-stream/ });
    await assert.rejects(call(socket, 'Echo', Buffer.from([0xff])), { code: STATUS + 3 });
    await call(socket, 'Echo', null);
  },

  async JSON() {
    const socket = await connect({ dataMimeType: 'application/json' });
    const reply = await call(socket, 'Echo', Buffer.from('{"id": 7, "payload": "aGk="}'));
    assert.deepEqual(JSON.parse(reply), { id: '7', payload: 'aGk=' });
    socket.close();
  },

  async 'a route as the whole of the metadata'() {
    const socket = await connect({ metadataMimeType: types.MESSAGE_RSOCKET_ROUTING.string });
    const reply = recorder();
    const route = metadata.encodeRoute(`${service}.Echo`);
    socket.requestResponse({ data: Item.encode({ id: 3 }), metadata: route }, reply);
    assert.deepEqual(ids(await reply.done), [3]);
    socket.close();
  },

  async 'an unknown data type is refused with the reason'() {
    const socket = await connect({ dataMimeType: 'text/xml' });
    assert.match((await new Promise((resolve) => socket.onClose(resolve))).message, /data type/);
  },
};

const bearer = (token) => [types.MESSAGE_RSOCKET_AUTHENTICATION, metadata.encodeBearerAuthMetadata(token)];

const trial = {
  async 'fire-and-forget, whole and in fragments'(socket) {
    const fragmenting = await connect({ fragment: 100 });
    for (const sender of [socket, fragmenting])
      sender.fireAndForget(request('Note', Item.encode({ id: 21, payload: pattern(999) })), recorder());
    await until(async () => (await tally(socket, 'noted')) === 42);
    fragmenting.close();
  },

  async 'a reply too large for one frame'(socket) {
    const items = await download(socket, { n: 1, payloadBytes: 17 << 20 }, 2).done;
    assert.deepEqual(ids(items), [0]);
    assert.ok(Item.decode(items[0]).payload.equals(pattern(17 << 20)));
  },

  async 'an error after some items'(socket) {
    const replies = download(socket, { n: 10, failAt: 3 }, 10);
    await assert.rejects(replies.done, { code: STATUS + 15, message: 'item 3 is missing' });
    assert.deepEqual(ids(replies.items), range(3));
  },

  async 'cancelling, or failing the requests, ends the call'(socket) {
    const replies = download(socket, { n: 1e9 }, 5);
    const chat = channel(socket, 'Chat', numbered(9, 0), 1);
    await until(() => replies.items.length === 5 && chat.items.length === 1);
    assert.equal(await tally(socket, 'open'), 2);
    replies.stream.cancel();
    chat.stream.onError(new Error('no more'));
    await assert.rejects(chat.done);
    await until(async () => (await tally(socket, 'open')) === 0);
  },

  async 'a bearer token on the request overrides one in SETUP'() {
    const payload = { data: null, metadata: metadata.encodeCompositeMetadata([bearer('first')]) };
    const socket = await connect({ payload });
    const token = async (...entries) => `${Item.decode(await call(socket, 'Token', null, ...entries)).payload}`;
    assert.equal(await token(), 'first');
    assert.equal(await token(['x/unknown', pattern(9)], bearer('second')), 'second');
    socket.close();
  },

  async 'keepalives hold an idle connection open'() {
    const socket = await connect({ keepAlive: 100, lifetime: 1000 });
    await sleep(1200);
    await call(socket, 'Echo', null);
    socket.close();
  },
};

async function main() {
  const socket = await connect();
  for (const [name, test] of Object.entries({ ...common, ...(service === 'trial.Trial' && trial) })) {
    console.log(name);
    await test(socket);
  }
  process.exit(0);
}

process.exitCode = 1; // unless main gets to its end
main();
