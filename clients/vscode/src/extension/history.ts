import * as vscode from 'vscode';
import type { SessionInfo } from '../shared/wire';
import type { Daemon } from './daemon';
import { confirm, inert, showError } from './editor';
import { showReport } from './report';
import type { Subscriptions } from './subscriptions';

/** With no session, it is the row that loads the next page. */
type Row = vscode.QuickPickItem & { session?: SessionInfo; cursor?: string };

const reportButton = { iconPath: new vscode.ThemeIcon('graph'), tooltip: 'Show Report' };
const deleteButton = { iconPath: new vscode.ThemeIcon('trash'), tooltip: 'Delete' };

const icons: Record<SessionInfo['status'], string> = {
  idle: 'comment',
  running: 'loading~spin',
  completed: 'comment',
  cancelled: 'circle-slash',
  failed: 'error',
  limit_reached: 'warning',
  interrupted: 'warning',
};

function rowOf(session: SessionInfo): Row {
  const when = new Date(session.updatedMs).toLocaleString(vscode.env.language, {
    dateStyle: 'medium',
    timeStyle: 'short',
  });
  return {
    label: inert(session.title || 'Untitled'),
    description: `${inert(session.agent)} · ${when}`,
    detail: session.match && inert(session.match.excerpt),
    iconPath: new vscode.ThemeIcon(icons[session.status]),
    alwaysShow: true, // The daemon has searched what was said, and not the titles alone.
    buttons: [reportButton, deleteButton],
    session,
  };
}

/** A list of a folder's earlier sessions, to search, open, report on and delete. */
export class History {
  private readonly list = vscode.window.createQuickPick<Row>();
  private round = 0;

  constructor(
    private readonly daemon: Daemon,
    private readonly subscriptions: Subscriptions,
    private readonly workspace: string,
  ) {}

  /** Whether one was opened. */
  pick(): Promise<boolean> {
    const { list } = this;
    list.placeholder = 'Search earlier sessions';
    list.keepScrollPosition = true;
    list.onDidChangeValue(() => this.load());
    list.onDidTriggerItemButton(({ item, button }) => {
      if (item.session) this.press(button, item.session).catch(showError);
    });
    list.show();
    void this.load();
    return new Promise<boolean>((resolve) => {
      list.onDidHide(() => resolve(false));
      list.onDidAccept(() => {
        const [row] = list.selectedItems;
        if (row?.cursor !== undefined) void this.load(row.cursor);
        if (!row?.session) return;
        this.subscriptions.show(row.session.sessionId);
        resolve(true);
      });
    }).finally(() => list.dispose());
  }

  private async load(cursor?: string): Promise<void> {
    const { list, workspace } = this;
    const round = ++this.round;
    list.busy = true;
    try {
      const page = await this.daemon.call('session/list', {
        workspace,
        cursor,
        search: list.value.trim() || undefined,
      });
      if (round !== this.round) return;
      const kept = cursor === undefined ? [] : list.items.filter((row) => row.session);
      const more =
        page.nextCursor === undefined ? [] : [{ label: 'More...', alwaysShow: true, cursor: page.nextCursor }];
      const rows = page.sessions.map(rowOf);
      list.items = [...kept, ...rows, ...more];
      list.activeItems = rows.slice(0, 1);
    } catch (error) {
      showError(error);
    }
    list.busy = false;
  }

  private async press(button: vscode.QuickInputButton, { sessionId, title }: SessionInfo): Promise<void> {
    if (button === reportButton) return showReport(this.daemon, sessionId);
    const detail = `"${title}" and its subagents are removed for good, and their changes can no longer be undone.`;
    if (!(await confirm('Delete this session?', detail, 'Delete'))) return;
    await this.daemon.call('session/delete', { sessionId });
  }
}
