import * as vscode from 'vscode';
import { type Ask, idOf } from '../shared/asks';
import { pathOf } from '../shared/words';
import type { ChatView } from './chat-view';
import { inert } from './editor';
import type { FollowedTree } from './followed-tree';
import { Part, Soon } from './part';
import type { Subscriptions } from './subscriptions';

const settleMs = 100;
const showCommand = 'subagentd.showWaiting';

function summaryOf(ask: Ask): string {
  return `${pathOf(ask.agentPath)} asks: ${ask.type === 'approval.requested' ? ask.title : ask.question}`;
}

/** Makes known what waits for the user: by a badge, in the status bar, and by a notification if it is out of sight. */
export class Alerts extends Part {
  private readonly status = this.own(vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Right));
  /** Those that the user has had in view, or been told of. */
  private known = new Set<string>();
  private notification?: { askId: string; close: () => void };

  constructor(
    private readonly subscriptions: Subscriptions,
    private readonly chat: ChatView,
    /** It stands beside the chat, and wears the badge until the chat has first been opened. */
    private readonly neighbour: { badge?: vscode.ViewBadge },
  ) {
    super();
    this.status.name = 'Subagents';
    this.status.command = showCommand;
    const { request } = this.own(new Soon(settleMs, () => this.update()));
    this.own(subscriptions.onDidChange(request));
    this.own(chat.onDidChangeVisibility(request));
    this.own(vscode.commands.registerCommand(showCommand, (treeId?: string) => this.show(treeId)));
  }

  private async show(treeId?: string): Promise<void> {
    const { shown, trees } = this.subscriptions;
    treeId ??= [shown, ...trees.values()].find((tree) => tree?.asks.length)?.id;
    if (treeId !== undefined && treeId !== shown?.id) this.subscriptions.show(treeId);
    await this.chat.reveal();
  }

  private update(): void {
    const trees = [...this.subscriptions.trees.values()];
    if (!trees.every((tree) => tree.caughtUp)) return;
    const waiting = trees.flatMap((tree) => tree.asks.map((ask) => ({ tree, ask, id: idOf(ask) })));
    const working = trees.reduce((sum, tree) => sum + tree.working.size, 0);
    this.showCounts(waiting.length, working);

    const { view } = this.chat;
    const unseen = waiting.filter(({ tree }) => !view?.visible || tree !== this.subscriptions.shown);
    if (!unseen.some(({ id }) => id === this.notification?.askId)) this.notification?.close();
    const news = unseen.find(({ id }) => !this.known.has(id));
    if (news) this.notify(news.tree, news.ask);
    this.known = new Set(waiting.map(({ id }) => id));
  }

  private showCounts(waiting: number, working: number): void {
    const tooltip = `${waiting} waiting for you`;
    // In VS Code 1.114, undefined leaves a webview's badge as it was. Zero hides it.
    const none = { value: 0, tooltip: '' };
    const badge = waiting > 0 ? { value: waiting, tooltip } : none;
    if (this.chat.view) this.chat.view.badge = badge;
    this.neighbour.badge = this.chat.view ? none : badge;
    this.status.text = waiting > 0 ? `$(bell-dot) ${tooltip}` : `$(loading~spin) ${working} at work`;
    this.status.tooltip = 'Show the subagent chat';
    this.status.backgroundColor = waiting > 0 ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    if (waiting + working > 0) this.status.show();
    else this.status.hide();
  }

  /** As progress, which is the one kind of notification that can be taken back when someone else answers. */
  private notify(tree: FollowedTree, ask: Ask): void {
    this.notification?.close();
    const link = `[Show](command:${showCommand}?${encodeURIComponent(JSON.stringify([tree.id]))})`;
    const closed = new Promise<void>((close) => (this.notification = { askId: idOf(ask), close }));
    const title = `${link} · ${inert(summaryOf(ask))}`;
    void vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, () => closed);
  }
}
