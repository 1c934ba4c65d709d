import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { ChatHost, ChatNews, ChatState, Detail } from '../shared/pages';
import type { Conversation } from './conversation';
import type { Daemon } from './daemon';
import { EventBatch } from './event-batch';
import { Page } from './page';
import { Part, Soon } from './part';
import type { Subscriptions } from './subscriptions';
import type { Survey } from './survey';

const frameMs = 30;

interface Sources {
  daemon: Daemon;
  subscriptions: Subscriptions;
  conversation: Conversation;
  survey: Survey;
}

/** Keeps the chat's page up to date: its state, and events in batches, as fast as it draws them. */
export class ChatView extends Part {
  private readonly shownOrHidden = this.emitter();
  readonly onDidChangeVisibility = this.shownOrHidden.event;

  view?: vscode.WebviewView;
  /** Only once it has loaded. */
  private page?: Page<ChatHost, ChatNews>;
  private untold: ChatNews[] = [];
  private batch = new EventBatch();
  private isDrawing = false;
  private readonly frame = this.own(new Soon(frameMs, () => this.update()));
  private toldState = '';

  constructor(
    private readonly sources: Sources,
    private readonly host: Omit<ChatHost, 'drawn'>,
    private readonly extension: vscode.Uri,
  ) {
    super();
    const { daemon, subscriptions, conversation, survey } = sources;
    const { request } = this.frame;
    for (const part of [daemon, conversation, survey]) this.own(part.onDidChange(request));
    this.own(vscode.workspace.onDidChangeConfiguration(request));
    this.own(subscriptions.onDidSwitch(() => this.clear()));
    this.own(
      subscriptions.onShownEvent((event) => {
        if (this.page) this.batch.add(event);
        request();
      }),
    );
    this.own(
      vscode.window.registerWebviewViewProvider(
        'subagentd.chat',
        { resolveWebviewView: (view) => this.open(view) },
        { webviewOptions: { retainContextWhenHidden: true } },
      ),
    );
  }

  /** Shows the view, and tells its page this once it can hear. */
  async reveal(news: ChatNews = { type: 'focus' }): Promise<void> {
    await vscode.commands.executeCommand('subagentd.chat.focus');
    if (this.page) this.page.tell(news);
    else this.untold.push(news);
  }

  private open(view: vscode.WebviewView): void {
    const { subscriptions } = this.sources;
    const drawn = () => {
      this.isDrawing = false;
      this.frame.request();
    };
    const page = new Page<ChatHost, ChatNews>(view.webview, this.extension, 'chat', { ...this.host, drawn }, () => {
      this.page = page;
      this.toldState = '';
      subscriptions.show(subscriptions.shown?.id);
      this.update();
      for (const news of this.untold.splice(0)) page.tell(news);
    });
    this.view = view;
    view.onDidChangeVisibility(() => this.shownOrHidden.fire());
    view.onDidDispose(() => {
      page.dispose();
      this.view = this.page = undefined;
      this.shownOrHidden.fire();
    });
    this.shownOrHidden.fire();
  }

  private clear(): void {
    this.batch = new EventBatch();
    this.isDrawing = false;
    this.page?.tell({ type: 'clear', loading: this.sources.subscriptions.shown !== undefined });
  }

  private update(): void {
    if (!this.page || !this.view) return;
    const tree = this.sources.subscriptions.shown;
    if (tree && !this.isDrawing && !this.batch.isEmpty) {
      this.page.tell({ type: 'events', json: this.batch.toJson(), caughtUp: tree.caughtUp });
      this.batch = new EventBatch();
      this.isDrawing = true;
    }
    if (this.view.description !== tree?.title) this.view.description = tree?.title;

    const state = this.state();
    const text = JSON.stringify(state);
    if (text !== this.toldState) this.page.tell({ type: 'state', state });
    this.toldState = text;
  }

  private state(): ChatState {
    const { daemon, conversation, survey } = this.sources;
    const { folder, choices } = conversation;
    const hasSeveral = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
    return {
      obstacle: daemon.obstacle ?? (folder === undefined ? { kind: 'noFolder' } : survey.found.obstacle),
      choices,
      defaults: survey.found.defaults,
      folder: hasSeveral && folder !== undefined ? basename(folder) : undefined,
      grants: survey.found.grants,
      detail: vscode.workspace.getConfiguration('subagentd').get<Detail>('detail', 'steps'),
    };
  }
}
