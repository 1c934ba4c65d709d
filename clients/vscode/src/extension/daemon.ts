import { spawn } from 'node:child_process';
import * as vscode from 'vscode';
import * as rpc from 'vscode-jsonrpc/node';
import type { Obstacle } from '../shared/pages';
import type { Method, Params, Reply, SessionEvent } from '../shared/wire';
import { messageOf } from '../shared/words';
import { setContext } from './editor';
import { howToLaunch, type KeyRing, type Launch } from './launch';
import { Part } from './part';

const notFound = 1001;
const firstRetryMs = 250;
const slowestRetryMs = 30_000;
const steadyMs = 5000;
const keptErrorCharacters = 2000;

/** Whether the daemon itself said no, as against the connection having failed. */
export function isRefusal(error: unknown): boolean {
  return (
    error instanceof rpc.ResponseError &&
    (error.code < rpc.ErrorCodes.jsonrpcReservedErrorRangeStart ||
      error.code > rpc.ErrorCodes.jsonrpcReservedErrorRangeEnd)
  );
}

export function isNotFound(error: unknown): boolean {
  return error instanceof rpc.ResponseError && error.code === notFound;
}

/** The connection, through `subagentd stdio`. It is made again whenever it is lost. */
export class Daemon extends Part {
  private readonly changed = this.emitter();
  private readonly connected = this.emitter();
  private readonly event = this.emitter<SessionEvent>();
  private readonly lagged = this.emitter<string>();
  readonly onDidChange = this.changed.event;
  readonly onDidConnect = this.connected.event;
  readonly onEvent = this.event.event;
  readonly onLagged = this.lagged.event;

  /** Absent while it is connected. */
  obstacle?: Obstacle = { kind: 'restricted' };
  private connection?: rpc.MessageConnection;
  private attempt = new AbortController();
  private retryMs = firstRetryMs;
  private connectedAt = 0;
  private retry?: NodeJS.Timeout;

  constructor(private readonly keys: KeyRing) {
    super();
    this.own({ dispose: () => this.disconnect() });
    this.own(keys.onDidChange(() => this.connect()));
    this.own(vscode.workspace.onDidGrantWorkspaceTrust(() => this.connect()));
    this.own(
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration('subagentd.path')) void this.connect();
      }),
    );
  }

  async call<M extends Method>(method: M, params: Params<M>): Promise<Reply<M>> {
    if (!this.connection || this.obstacle) throw new Error('subagentd is not connected.');
    return this.connection.sendRequest(method, params);
  }

  /** Ends the present connection, if there is one. Sessions go on meanwhile. */
  async connect(): Promise<void> {
    if (!vscode.workspace.isTrusted) return;
    this.disconnect();
    const { signal } = (this.attempt = new AbortController());
    if (!this.obstacle || this.obstacle.kind === 'restricted') this.become({ kind: 'connecting' });
    try {
      const launch = await howToLaunch(this.keys);
      signal.throwIfAborted();
      this.start(launch, signal);
    } catch (error) {
      if (!signal.aborted) this.lose({ kind: 'lost', message: messageOf(error) });
    }
  }

  private start({ executable, cwd, env }: Launch, signal: AbortSignal): void {
    const relay = spawn(executable, ['stdio'], { cwd, env, signal });
    let errors = '';
    relay.stderr
      .setEncoding('utf8')
      .on('data', (text: string) => (errors = (errors + text).slice(-keptErrorCharacters)));
    relay.on('error', (error: NodeJS.ErrnoException) => {
      const message = error.code === 'ENOENT' ? `"${executable}" was not found.` : error.message;
      if (!signal.aborted) this.lose({ kind: 'noDaemon', message });
    });
    relay.on('close', () => {
      if (!signal.aborted) this.lose({ kind: 'lost', message: errors.trim() });
    });
    relay.on('spawn', () => {
      if (!signal.aborted) void this.greet(rpc.createMessageConnection(relay.stdout, relay.stdin));
    });
  }

  private async greet(connection: rpc.MessageConnection): Promise<void> {
    this.connection = connection;
    connection.onNotification('session/event', (event: SessionEvent) => this.event.fire(event));
    connection.onNotification('session/lagged', (lag: Params<'session/lagged'>) => this.lagged.fire(lag.sessionId));
    connection.listen();
    try {
      await connection.sendRequest('initialize', {});
    } catch {
      return; // The relay has ended, and its own last words say why.
    }
    this.connectedAt = Date.now();
    this.become(undefined);
    this.connected.fire();
  }

  private lose(obstacle: Obstacle): void {
    // Only after a connection that has held, so that a daemon which dies at once is not started in a tight loop.
    if (!this.obstacle && Date.now() - this.connectedAt > steadyMs) this.retryMs = firstRetryMs;
    this.disconnect();
    this.become(obstacle);
    this.retry = setTimeout(() => void this.connect(), this.retryMs);
    this.retryMs = Math.min(this.retryMs * 2, slowestRetryMs);
  }

  private disconnect(): void {
    clearTimeout(this.retry);
    this.attempt.abort();
    this.connection?.dispose();
    this.connection = undefined;
  }

  private become(obstacle: Obstacle | undefined): void {
    this.obstacle = obstacle;
    setContext('connected', !obstacle);
    this.changed.fire();
  }
}
