// The npm package `ws` as a client of the routes of the `site` program:  node ws.js ws://HOST:PORT
'use strict';

const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const { on, once } = require('node:events');
const WebSocket = require('ws');

const open = (path, options) =>
  new WebSocket(process.argv[2] + path, { ca: process.env.CA, ...options });

async function echo() {
  const socket = open('/socket/echo');
  const replies = on(socket, 'message');
  await once(socket, 'open');

  const messages = ['héllo', '', randomBytes(126), randomBytes(65536), randomBytes(3 << 20)];
  for (let i = 0; i < 2000; i++) messages.push(String(i));
  messages.forEach((message) => socket.send(message));
  for (const message of messages) {
    const [data, isBinary] = (await replies.next()).value;
    assert.deepEqual(isBinary ? data : data.toString(), message);
  }
  socket.ping('there?');
  assert.equal(String(await once(socket, 'pong')), 'there?');
  socket.close(1000);
  assert.equal((await once(socket, 'close'))[0], 1000);
}

async function lateError() {
  const socket = open('/socket/items?fail_at=5001');
  let count = 0;
  socket.on('message', (data) => assert.equal(JSON.parse(data).id, ++count));
  const [code, reason] = await once(socket, 'close');
  assert.deepEqual([count, code], [5000, 1011]);
  assert.match(String(reason), /lost/);
}

async function foreignOrigin() {
  await assert.rejects(once(open('/socket/echo', { origin: 'https://evil.test' }), 'open'), /403/);
}

echo().then(lateError).then(foreignOrigin).then(() => console.log('passed'));
