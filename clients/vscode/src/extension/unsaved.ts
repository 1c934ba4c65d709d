import * as vscode from 'vscode';
import { type Daemon, isRefusal } from './daemon';
import { showError } from './editor';
import { Part } from './part';

/** Tells the daemon which files have unsaved changes, so that it neither overwrites nor overlooks them. */
export class Unsaved extends Part {
  private told = '';

  constructor(private readonly daemon: Daemon) {
    super();
    const { workspace } = vscode;
    const changes: vscode.Event<unknown>[] = [
      workspace.onDidOpenTextDocument,
      workspace.onDidChangeTextDocument,
      workspace.onDidCloseTextDocument,
      vscode.window.tabGroups.onDidChangeTabs,
    ];
    for (const on of changes) this.own(on(() => this.tell()));
    this.own(daemon.onDidConnect(() => this.tell(true)));
  }

  private tell(always = false): void {
    // A tab may have no document: a notebook, a custom editor, or a file that a reload restored and has yet to show.
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter((tab) => tab.isDirty);
    const uris = [
      ...vscode.workspace.textDocuments.filter((document) => document.isDirty).map((document) => document.uri),
      ...tabs.map((tab) => (tab.input as { uri?: vscode.Uri } | undefined)?.uri),
    ];
    const paths = [...new Set(uris.flatMap((uri) => (uri?.scheme === 'file' ? uri.fsPath : [])))].sort();
    if (!always && paths.join('\0') === this.told) return;
    this.told = paths.join('\0');
    this.daemon.call('editor/unsaved', { paths }).catch((error: unknown) => {
      if (isRefusal(error)) showError(error);
    });
  }
}
