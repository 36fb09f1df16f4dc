import { decode, encode, idOf } from '../../src/distributed/wire.js';

/** Both ends of a queue's payloads, with no server. */
export function memoryQueue() {
  const payloads = new Map();
  const put = (value) => {
    const bytes = encode(value);
    payloads.set(idOf(bytes), bytes);
    return idOf(bytes);
  };
  return {
    payloads,
    put,
    drop: (id) => payloads.delete(id),
    payload: async (id, schema) => decode(payloads.get(id), schema),
  };
}
