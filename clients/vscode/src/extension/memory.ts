import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import type { SavedDraft } from '../shared/pages';

interface Remembered {
  shown?: string;
  followed?: string[];
  draft?: SavedDraft;
}

/**
 * What a window must know after a reload. It is a file of our own, written at once: in a browser, the editor's own
 * storage is saved only every few seconds, and so comes back stale.
 */
export class Memory {
  kept: Remembered = {};
  private readonly file: string;

  constructor(folder: vscode.Uri) {
    const window = vscode.workspace.workspaceFile ?? vscode.workspace.workspaceFolders?.[0]?.uri;
    this.file = join(folder.fsPath, `${createHash('sha256').update(String(window)).digest('hex')}.json`);
    try {
      this.kept = JSON.parse(readFileSync(this.file, 'utf8')) as Remembered;
    } catch {
      // It is the first time. Sessions are the daemon's, so a damaged file loses none.
    }
  }

  keep(changes: Remembered): void {
    this.kept = { ...this.kept, ...changes };
    const temporary = `${this.file}.${process.pid}`;
    try {
      mkdirSync(dirname(this.file), { recursive: true });
      writeFileSync(temporary, JSON.stringify(this.kept), { mode: 0o600 });
      renameSync(temporary, this.file);
    } catch (error) {
      console.error('subagentd: the chat will not be restored after a reload.', error);
    }
  }
}
