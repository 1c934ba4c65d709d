import { deferred, ignoreFailure } from '../lib/promises.mjs';
import { Channel } from './channel.mjs';
import { Driver } from './driver.mjs';
import { JsonRpc } from './json-rpc.mjs';

/** Codex's app-server protocol. */
export class AppServerDriver extends Driver {
  #rpc;
  #threadId;
  #turn;
  #runningTurns = new Map(); // Thread id to turn id, subagents' threads included.

  async open() {
    this.#rpc = new JsonRpc(Channel.toProgram(this.launch), {
      'turn/started': ({ threadId, turn }) => this.#runningTurns.set(threadId, turn.id),
      'turn/completed': (params) => this.#onTurnCompleted(params),
      'item/agentMessage/delta': ({ threadId, delta }) => threadId === this.#threadId && this.addText(delta),
    });
    await this.#rpc.request('initialize', { clientInfo: { name: 'bench', version: '1' } });
    this.#rpc.notify('initialized');
    this.#threadId = (await this.#rpc.request('thread/start', { cwd: this.launch.cwd })).thread.id;
  }

  async runTurn(text) {
    this.#turn = deferred();
    await this.#rpc.request('turn/start', { threadId: this.#threadId, input: [{ type: 'text', text }] });
    await this.#rpc.whileOpen(this.#turn.promise);
  }

  cancel() {
    this.#interrupt(this.#threadId);
  }

  /** Interrupts each subagent's turn by itself. */
  cancelEach() {
    for (const threadId of this.#runningTurns.keys()) this.#interrupt(threadId);
  }

  #interrupt(threadId) {
    ignoreFailure(this.#rpc.request('turn/interrupt', { threadId, turnId: this.#runningTurns.get(threadId) }));
  }

  #onTurnCompleted({ threadId, turn }) {
    this.#runningTurns.delete(threadId);
    if (threadId !== this.#threadId) return;
    if (turn.error) this.#turn.reject(new Error(turn.error.message));
    else this.#turn.resolve();
  }
}
