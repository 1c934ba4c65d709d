import { deferred } from '../lib/promises.mjs';
import { Channel } from './channel.mjs';
import { Driver } from './driver.mjs';

/** Claude Code's stream-json protocol, in which the process is the session. */
export class StreamJsonDriver extends Driver {
  #channel;
  #turn;
  #controlReplies = new Map();

  async open() {
    this.#channel = Channel.toProgram(this.launch);
    this.#channel.onMessage = (message) => this.#onMessage(message);
    await this.#channel.whileOpen(this.#control({ subtype: 'initialize' }));
  }

  async runTurn(text) {
    this.#turn = deferred();
    this.#channel.send({ type: 'user', message: { role: 'user', content: text }, parent_tool_use_id: null });
    await this.#channel.whileOpen(this.#turn.promise);
  }

  cancel() {
    this.#control({ subtype: 'interrupt' });
  }

  #control(request) {
    const id = `bench-${this.#controlReplies.size}`;
    const reply = deferred();
    this.#controlReplies.set(id, reply);
    this.#channel.send({ type: 'control_request', request_id: id, request });
    return reply.promise;
  }

  #onMessage({ type, response, event, parent_tool_use_id: parent }) {
    if (type === 'control_response') this.#controlReplies.get(response.request_id)?.resolve();
    if (type === 'result') this.#turn.resolve();
    if (type === 'stream_event' && !parent && event.delta?.type === 'text_delta') this.addText(event.delta.text);
  }
}
