import * as vscode from 'vscode';
import type { Choices, Message } from '../shared/pages';
import type { Daemon } from './daemon';
import { setContext } from './editor';
import { Part } from './part';
import type { Subscriptions } from './subscriptions';

/** What the user is talking to: the shown session, or the choices for one that the first prompt will make. */
export class Conversation extends Part {
  private readonly changed = this.emitter();
  readonly onDidChange = this.changed.event;

  private wanted: Choices = {};
  private chosenFolder?: vscode.WorkspaceFolder;

  constructor(
    private readonly daemon: Daemon,
    private readonly subscriptions: Subscriptions,
  ) {
    super();
    this.own(subscriptions.onDidChange(() => this.changed.fire()));
    this.own(vscode.workspace.onDidChangeWorkspaceFolders(() => this.changed.fire()));
    this.own(subscriptions.onDidSwitch(() => setContext('hasSession', this.sessionId !== undefined)));
  }

  get sessionId(): string | undefined {
    return this.subscriptions.shown?.id;
  }

  get choices(): Choices {
    return this.subscriptions.shown?.choices ?? this.wanted;
  }

  get folder(): string | undefined {
    const folders = vscode.workspace.workspaceFolders ?? [];
    const folder = folders.find((each) => each === this.chosenFolder) ?? folders[0];
    return this.subscriptions.shown?.workspace ?? folder?.uri.fsPath;
  }

  /** The folder, for what cannot be done without one. */
  get workspace(): string {
    if (this.folder === undefined) throw new Error('Open a folder first.');
    return this.folder;
  }

  /** The model is kept. A wide mode is not: each session gets one only by being given it. */
  startOver(folder = this.chosenFolder): void {
    this.wanted = { model: this.choices.model };
    this.chosenFolder = folder;
    this.subscriptions.show(undefined);
  }

  async choose(choices: Choices): Promise<void> {
    if (this.sessionId !== undefined) {
      await this.daemon.call('session/update', { sessionId: this.sessionId, ...choices });
    } else {
      this.wanted = { ...this.wanted, ...choices };
      this.changed.fire();
    }
  }

  async send({ prompt, attachments, sessionId }: Message): Promise<void> {
    sessionId ??= this.sessionId ?? (await this.create());
    await this.daemon.call('session/prompt', { sessionId, prompt, ...(attachments.length > 0 && { attachments }) });
  }

  private async create(): Promise<string> {
    const { sessionId } = await this.daemon.call('session/create', { workspace: this.workspace, ...this.wanted });
    this.subscriptions.show(sessionId);
    return sessionId;
  }
}
