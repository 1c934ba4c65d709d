import { Channel } from './channel.mjs';
import { Driver } from './driver.mjs';
import { JsonRpc } from './json-rpc.mjs';

function allow({ options }) {
  const { optionId } = options.find(({ kind }) => kind === 'allow_once') ?? options[0];
  return { outcome: { outcome: 'selected', optionId } };
}

/** The Agent Client Protocol. It offers the agent no file system or terminal, and allows what is asked. */
export class AcpDriver extends Driver {
  #rpc;
  #sessionId;

  async open() {
    this.#rpc = new JsonRpc(Channel.toProgram(this.launch), {
      'session/update': (params) => this.#onUpdate(params),
      'session/request_permission': allow,
    });
    await this.#rpc.request('initialize', {
      protocolVersion: 1,
      clientInfo: { name: 'bench', version: '1' },
      clientCapabilities: { fs: { readTextFile: false, writeTextFile: false }, terminal: false },
    });
    this.#sessionId = (await this.#rpc.request('session/new', { cwd: this.launch.cwd, mcpServers: [] })).sessionId;
  }

  async runTurn(text) {
    await this.#rpc.request('session/prompt', { sessionId: this.#sessionId, prompt: [{ type: 'text', text }] });
  }

  cancel() {
    this.#rpc.notify('session/cancel', { sessionId: this.#sessionId });
  }

  #onUpdate({ sessionId, update: { sessionUpdate, content } }) {
    if (sessionId !== this.#sessionId) return;
    if (sessionUpdate === 'agent_message_chunk' && content.type === 'text') this.addText(content.text);
  }
}
