import { once } from 'node:events';
import { createConnection } from 'node:net';
import path from 'node:path';
import { check } from '../lib/check.mjs';
import { ignoreFailure } from '../lib/promises.mjs';
import { poll } from '../lib/time.mjs';
import { Channel } from './channel.mjs';
import { Driver } from './driver.mjs';
import { JsonRpc } from './json-rpc.mjs';
import { startProgram } from './program.mjs';

const LISTEN_PATIENCE_MS = 10_000;

/** subagentd's own protocol. It allows what is asked. Subclasses have `connect()`, which gives a new channel. */
export class NativeDriver extends Driver {
  sessionId;
  #rpc;

  /** Starts the daemon and waits for it to answer. Unlike `open`, it has the daemon look at no workspace. */
  async openWithoutSession() {
    await this.#attach();
    await this.request('daemon/status', {});
  }

  async open() {
    await this.#attach();
    this.sessionId = (await this.#rpc.request('session/create', { workspace: this.launch.cwd })).sessionId;
    await this.#rpc.request('session/subscribe', { sessionId: this.sessionId });
  }

  async runTurn(prompt) {
    const { sessionId } = this;
    const { turnId } = await this.#rpc.request('session/prompt', { sessionId, prompt });
    const { status, error } = await this.#rpc.request('session/wait', { sessionId, turnId });
    check(status === 'completed', `the turn ended ${status}: ${JSON.stringify(error)}`);
  }

  cancel() {
    ignoreFailure(this.#rpc.request('session/cancel', { sessionId: this.sessionId }));
  }

  request(method, params) {
    return this.#rpc.request(method, params);
  }

  /** A connection of its own to the same daemon. */
  async newClient(onEvent) {
    return new JsonRpc(await this.connect(), { 'session/event': onEvent });
  }

  async #attach() {
    this.#rpc = await this.newClient((event) => this.#onEvent(event));
  }

  #onEvent({ type, sessionId, text, approvalId }) {
    if (type === 'message.delta' && sessionId === this.sessionId) this.addText(text);
    if (type === 'approval.requested') ignoreFailure(this.#rpc.request('approval/respond', { approvalId, decision: 'allow' }));
  }
}

/** Each client is a relay process; the first one starts the daemon. */
export class NativeStdioDriver extends NativeDriver {
  connect() {
    return Channel.toProgram(this.launch);
  }
}

/** Starts the daemon itself, and connects to its socket. */
export class NativeSocketDriver extends NativeDriver {
  #daemon;
  #daemonError;

  #startDaemon() {
    this.#daemon = startProgram(this.launch);
    this.#daemon.child.stdout.resume();
    this.#daemon.ended.then(({ error }) => (this.#daemonError = error));
  }

  async connect() {
    if (!this.#daemon) this.#startDaemon();
    const socket = await poll(() => this.#tryToConnect(), LISTEN_PATIENCE_MS, 1);
    check(socket, 'the daemon never listened');
    return new Channel({ input: socket, output: socket, ended: this.#daemon.ended, trace: this.launch.trace });
  }

  #tryToConnect() {
    if (this.#daemonError) throw this.#daemonError;
    const socket = createConnection(path.join(this.launch.env.XDG_RUNTIME_DIR, 'subagentd/daemon.sock'));
    socket.on('error', () => {}); // Surfaces through `once`, and later through the channel.
    return once(socket, 'connect').then(() => socket, () => null);
  }
}
