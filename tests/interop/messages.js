// The messages of trial.proto, and of bench.proto as far as the two agree, encoded by hand.
'use strict';

function varint(number) {
  const bytes = [];
  for (; number >= 128; number = Math.floor(number / 128)) bytes.push((number % 128) | 128);
  return Buffer.from([...bytes, number]);
}

// `numbers` maps a field's name to its number. A value is an integer or a Buffer.
function encode(numbers, message) {
  return Buffer.concat(
    Object.entries(message).flatMap(([name, value]) => {
      if (Buffer.isBuffer(value)) return [varint(numbers[name] * 8 + 2), varint(value.length), value];
      return value === 0 ? [] : [varint(numbers[name] * 8), varint(value)];
    }),
  );
}

function decode(numbers, defaults, data) {
  const message = { ...defaults };
  let at = 0;
  const readVarint = () => {
    let number = 0;
    for (let scale = 1; ; scale *= 128) {
      number += (data[at] & 127) * scale;
      if (data[at++] < 128) return number;
    }
  };
  const readBytes = (size) => data.subarray(at, (at += size));
  const readers = [readVarint, () => readBytes(8), () => readBytes(readVarint())];

  while (at < (data?.length ?? 0)) {
    const tag = readVarint();
    const value = readers[tag & 7]();
    const name = Object.keys(numbers).find((key) => numbers[key] === tag >> 3);
    if (name) message[name] = value;
  }
  return message;
}

function type(numbers, defaults) {
  return {
    encode: (message) => encode(numbers, message),
    decode: (data) => decode(numbers, defaults, data),
  };
}

const cycle = Buffer.from(Array.from({ length: 256 }, (_, k) => k));

module.exports = {
  Item: type({ id: 1, payload: 5 }, { id: 0, payload: Buffer.alloc(0) }),
  Count: type({ n: 1, payloadBytes: 2, failAt: 3 }, { n: 0, payloadBytes: 0, failAt: 0 }),
  // Byte k is k % 256.
  pattern: (size) => Buffer.alloc(size, cycle),
};
