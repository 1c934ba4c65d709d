import * as vscode from 'vscode';
import type { Choices, Obstacle } from '../shared/pages';
import type { Reply } from '../shared/wire';
import { messageOf } from '../shared/words';
import type { Conversation } from './conversation';
import { type Daemon, isRefusal } from './daemon';
import { Part, Soon } from './part';

const settleMs = 200;

interface Findings {
  catalog?: Reply<'agent/list'>;
  grants?: Reply<'workspace/grants'>;
  defaults?: Choices;
  obstacle?: Obstacle;
}

/** What the daemon says of the chat's folder. It is asked again whenever a file that it reads may have changed. */
export class Survey extends Part {
  private readonly changed = this.emitter();
  readonly onDidChange = this.changed.event;

  found: Findings = {};
  private folder?: string;
  private round = 0;

  constructor(
    private readonly daemon: Daemon,
    private readonly conversation: Conversation,
  ) {
    super();
    const { request } = this.own(new Soon(settleMs, () => this.refresh()));
    const files = this.own(vscode.workspace.createFileSystemWatcher('**/*.{md,json,jsonc,yaml}'));
    for (const on of [files.onDidCreate, files.onDidChange, files.onDidDelete]) this.own(on(request));
    // The user's own agents and settings are outside the workspace, and so are not watched.
    this.own(vscode.workspace.onDidSaveTextDocument(request));
    this.own(vscode.window.onDidChangeWindowState((window) => window.focused && request()));
    this.own(vscode.window.onDidCloseTerminal(request));
    this.own(daemon.onDidConnect(() => this.refresh()));
    this.own(conversation.onDidChange(() => conversation.folder !== this.folder && request()));
  }

  async refresh(): Promise<void> {
    const round = ++this.round;
    const workspace = (this.folder = this.conversation.folder);
    const found: Findings = {};
    try {
      if (workspace !== undefined) {
        found.catalog = await this.daemon.call('agent/list', { workspace });
        found.grants = await this.daemon.call('workspace/grants', { workspace });
        const { model, mode, hasProvider, explanation } = await this.daemon.call('setup/survey', { workspace });
        found.defaults = { model, mode };
        if (model === undefined)
          found.obstacle = hasProvider ? { kind: 'badSettings', message: explanation } : { kind: 'noModel' };
      }
    } catch (error) {
      if (!isRefusal(error)) return; // The next connection asks again.
      found.obstacle = { kind: 'badSettings', message: messageOf(error) };
    }
    if (round !== this.round || JSON.stringify(found) === JSON.stringify(this.found)) return;
    this.found = found;
    this.changed.fire();
  }
}
