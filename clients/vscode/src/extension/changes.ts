import { basename } from 'node:path';
import * as vscode from 'vscode';
import { idOf } from '../shared/asks';
import type { Params, Reply } from '../shared/wire';
import type { Daemon } from './daemon';
import { inert, showError } from './editor';
import { Part } from './part';
import type { Subscriptions } from './subscriptions';
import { Texts } from './texts';

const mostFilesNamed = 5;

function named(paths: string[]): string {
  const more = paths.length - mostFilesNamed;
  return inert(paths.slice(0, mostFilesNamed).join(', ')) + (more > 0 ? ` and ${more} more` : '');
}

function sidesOf(texts: Texts, file: Reply<'session/compare'>, tag?: string): [vscode.Uri, vscode.Uri] {
  return [texts.add(file.path, file.before, tag), texts.add(file.path, file.after, tag)];
}

function closeDiffs(which: (modified: vscode.Uri) => boolean): void {
  const tabs = vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(({ input }) => input instanceof vscode.TabInputTextDiff && which(input.modified));
  if (tabs.length > 0) void vscode.window.tabGroups.close(tabs, true);
}

/** Changes, made or proposed, in the editor's own diff view; and taking them back. */
export class Changes extends Part {
  private readonly proposals = this.own(new Texts('subagentd-proposal'));
  private readonly made = this.own(new Texts('subagentd-change'));

  constructor(
    private readonly daemon: Daemon,
    private readonly subscriptions: Subscriptions,
  ) {
    super();
    this.own(subscriptions.onDidChange(() => this.closeSettled()));
    // A reload restores their tabs, and not their texts.
    closeDiffs(({ scheme }) => scheme === this.proposals.scheme || scheme === this.made.scheme);
  }

  async showProposal(approvalId: string): Promise<void> {
    const file = await this.daemon.call('approval/preview', { approvalId });
    const sides = sidesOf(this.proposals, file, approvalId);
    await vscode.commands.executeCommand('vscode.diff', ...sides, `${basename(file.path)} (Proposed)`);
  }

  /** For the buttons above a proposal's diff. */
  async answerProposal(decision: Params<'approval/respond'>['decision'], shown?: vscode.Uri): Promise<void> {
    const uri = shown ?? vscode.window.activeTextEditor?.document.uri;
    if (uri?.scheme !== this.proposals.scheme) return;
    await this.daemon.call('approval/respond', { approvalId: uri.query, decision });
  }

  /** One file, or all that a session and its subagents changed. */
  async show(sessionId: string, path?: string): Promise<void> {
    const rows: [vscode.Uri, vscode.Uri, vscode.Uri][] = [];
    for (const each of path === undefined ? await this.changedPaths(sessionId) : [path]) {
      const file = await this.daemon.call('session/compare', { sessionId, path: each });
      rows.push([vscode.Uri.file(file.path), ...sidesOf(this.made, file)]);
    }
    const [first, second] = rows;
    if (!first) {
      void vscode.window.showInformationMessage('There are no changes to show.');
    } else if (second) {
      await vscode.commands.executeCommand('vscode.changes', 'Changes', rows);
    } else {
      await vscode.commands.executeCommand('vscode.diff', first[1], first[2], `${basename(first[0].path)} (Changes)`);
    }
  }

  async undo(sessionId: string, redo = false): Promise<void> {
    const { reverted, conflicts } = await this.daemon.call('session/undo', { sessionId, redo });
    if (conflicts.length > 0) {
      void vscode.window.showWarningMessage(`Changed since in the same place, and so left alone: ${named(conflicts)}.`);
    } else if (reverted.length === 0) {
      void vscode.window.showInformationMessage(`There is nothing to ${redo ? 'redo' : 'undo'}.`);
    }
    if (reverted.length > 0 && !redo) this.offerRedo(sessionId, reverted).catch(showError);
  }

  private async offerRedo(sessionId: string, paths: string[]): Promise<void> {
    const chosen = await vscode.window.showInformationMessage(`Undid the changes to ${named(paths)}.`, 'Redo');
    if (chosen) await this.undo(sessionId, true);
  }

  private async changedPaths(sessionId: string): Promise<string[]> {
    const paths: string[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.daemon.call('session/diff', { sessionId, cursor, pathsOnly: true });
      paths.push(...page.files.map((file) => file.path));
      cursor = page.nextCursor;
    } while (cursor !== undefined);
    return paths;
  }

  private closeSettled(): void {
    const trees = [...this.subscriptions.trees.values()];
    if (!trees.every((tree) => tree.caughtUp)) return;
    const isPending = (id: string) => trees.some((tree) => tree.asks.some((ask) => idOf(ask) === id));
    closeDiffs(({ scheme, query }) => scheme === this.proposals.scheme && !isPending(query));
  }
}
