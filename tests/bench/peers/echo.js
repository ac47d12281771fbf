// bench.Bench/Echo on Node's http module:  node echo.js PORT
// Like a Weir service, it reads JSON into a typed Order, and writes that back as JSON.
'use strict';

const http = require('node:http');

function readOrder(text) {
  const { id = 0, symbol = '', price = 0, quantity = 0, payload = '' } = JSON.parse(text);
  return {
    id: BigInt(id),
    symbol: String(symbol),
    price: Number(price),
    quantity: Number(quantity),
    payload: Buffer.from(payload, 'base64'),
  };
}

function writeOrder({ id, symbol, price, quantity, payload }) {
  return JSON.stringify({ id: String(id), symbol, price, quantity, payload: payload.toString('base64') });
}

function echo(request, response) {
  if (request.method !== 'POST' || request.url !== '/bench.Bench/Echo') {
    response.writeHead(404).end();
    return;
  }
  const pieces = [];
  request.on('data', (piece) => pieces.push(piece));
  request.on('end', () => {
    const body = writeOrder(readOrder(pieces.length === 1 ? pieces[0] : Buffer.concat(pieces)));
    response.writeHead(200, {
      'Content-Type': 'application/json',
      'Content-Length': Buffer.byteLength(body),
    });
    response.end(body);
  });
}

http.createServer(echo).listen(process.argv[2], '127.0.0.1');
