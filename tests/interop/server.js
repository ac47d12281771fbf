// rsocket-js as a server of trial.proto:  node server.js FRAGMENT_SIZE
// It prints its port.
'use strict';

const net = require('node:net');
const { RSocketServer, RSocketError, ErrorCodes } = require('rsocket-core');
const { TcpServerTransport } = require('rsocket-tcp-server');
const metadata = require('rsocket-composite-metadata');
const { Item, Count, pattern } = require('./messages');

const { WellKnownMimeType: types } = metadata;
const tallies = { noted: 0, open: 0, produced: 0, rejected: 0 };
const inert = { cancel() {}, request() {}, onNext() {}, onError() {}, onComplete() {}, onExtension() {} };

// The library's compiled class loses its prototype, and with it the code that it would send.
const coded = (code, message) => Object.setPrototypeOf(new RSocketError(code, message), RSocketError.prototype);

function entry(payload, type) {
  return [...metadata.decodeCompositeMetadata(payload.metadata)].find((e) => e.mimeType === type.string).content;
}

function methodOf(payload) {
  const [route] = metadata.decodeRoutes(entry(payload, types.MESSAGE_RSOCKET_ROUTING));
  return route.replace('trial.Trial.', '');
}

// Echo's id can ask for a way to fail.
const failures = {
  1001: (out) => out.onError(new Error('it broke')),
  1002: (out) => out.onError(coded(0x305, 'no such thing')),
  1003: (out) => out.onComplete(),
  1004: (out) => out.onNext({ data: Buffer.from([0xff]) }, true),
};

const unary = {
  Echo({ data }, out) {
    const { id } = Item.decode(data);
    if (id === 1005 && tallies.rejected++ === 0) out.onError(coded(ErrorCodes.REJECTED, 'busy'));
    else if (failures[id]) failures[id](out);
    else out.onNext({ data: data ?? Buffer.alloc(0) }, true);
  },
  Tally({ data }, out) {
    out.onNext({ data: Item.encode({ id: tallies[Item.decode(data).payload] }) }, true);
  },
  Token(payload, out) {
    const token = metadata.decodeAuthMetadata(entry(payload, types.MESSAGE_RSOCKET_AUTHENTICATION));
    out.onNext({ data: Item.encode({ payload: token.payload }) }, true);
  },
};

function download({ data }, credit, out) {
  const { n, payloadBytes, failAt } = Count.decode(data);
  let id = 0;
  let open = true;
  const close = () => {
    tallies.open -= open;
    open = false;
  };
  const request = (count) => {
    for (; count > 0 && open; count--, id++) {
      if (failAt > 0 && id === failAt) {
        close();
        return out.onError(coded(0x30f, `item ${id} is missing`));
      }
      tallies.produced++;
      if (id === n - 1) close();
      out.onNext({ data: Item.encode({ id, payload: pattern(payloadBytes) }) }, !open);
    }
  };
  tallies.open++;
  request(credit);
  return { ...inert, request, cancel: close };
}

function upload(out) {
  const count = { n: 0, payloadBytes: 0 };
  return {
    ...inert,
    onNext({ data }, last) {
      count.n++;
      count.payloadBytes = Item.decode(data).payload.length;
      if (last) this.onComplete();
      else out.request(1);
    },
    onComplete: () => out.onNext({ data: Count.encode(count) }, true),
  };
}

// The first request came without credit, so its reply uses one that is not passed back.
function chat(out, credit) {
  tallies.open++;
  if (credit > 1) out.request(credit - 1);
  return {
    ...inert,
    request: (count) => out.request(count),
    onNext({ data }, last) {
      out.onNext({ data: data ?? Buffer.alloc(0) }, false);
      if (last) this.onComplete();
    },
    onComplete() {
      tallies.open--;
      out.onComplete();
    },
    onError: () => tallies.open--,
  };
}

// The server drops its `fragmentation` option, so each stream is given the size.
function fragmenting(out) {
  out.fragmentSize = Number(process.argv[2]);
  return out;
}

const responder = {
  fireAndForget({ data }, out) {
    tallies.noted += Item.decode(data).id;
    out.onComplete();
    return inert;
  },
  requestResponse(payload, out) {
    unary[methodOf(payload)](payload, fragmenting(out));
    return inert;
  },
  requestStream: (payload, credit, out) => download(payload, credit, fragmenting(out)),
  requestChannel(payload, credit, last, out) {
    const receiver = { Upload: upload, Chat: chat }[methodOf(payload)](fragmenting(out), credit);
    receiver.onNext(payload, last);
    return receiver;
  },
};

const listener = net.createServer({ noDelay: true });
new RSocketServer({
  transport: new TcpServerTransport({
    listenOptions: { host: '127.0.0.1', port: 0 },
    socketCreator: () => listener,
  }),
  acceptor: { accept: async () => responder },
})
  .bind()
  .then(() => console.log(listener.address().port));
