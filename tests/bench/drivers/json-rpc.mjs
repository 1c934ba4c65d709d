import { deferred } from '../lib/promises.mjs';

const METHOD_NOT_FOUND = { code: -32601, message: 'Method not found' };

/** JSON-RPC 2.0 on a channel. */
export class JsonRpc {
  #channel;
  #handlers;
  #pending = new Map();
  #nextId = 1;

  /** `handlers` maps the other side's methods to functions of their params; for a request it gives the result. */
  constructor(channel, handlers) {
    this.#channel = channel;
    this.#handlers = handlers;
    channel.onMessage = (message) => (message.method ? this.#handle(message) : this.#settle(message));
  }

  request(method, params) {
    const id = this.#nextId++;
    const reply = deferred();
    this.#pending.set(id, { method, reply });
    this.#send({ id, method, params });
    return this.whileOpen(reply.promise);
  }

  notify(method, params) {
    this.#send({ method, params });
  }

  whileOpen(promise) {
    return this.#channel.whileOpen(promise);
  }

  #send(message) {
    this.#channel.send({ jsonrpc: '2.0', ...message });
  }

  #handle({ id, method, params }) {
    const result = this.#handlers[method]?.(params);
    if (id !== undefined) this.#send(result ? { id, result } : { id, error: METHOD_NOT_FOUND });
  }

  #settle({ id, result, error }) {
    if (!this.#pending.has(id)) throw new Error(`a reply to no request: ${JSON.stringify(error ?? result)}`);
    const { method, reply } = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) reply.reject(new Error(`${method}: ${JSON.stringify(error)}`));
    else reply.resolve(result);
  }
}
