import { relative } from 'node:path';
import * as vscode from 'vscode';
import type { Attachment } from '../shared/wire';

/** The selected text; with none, the whole file, which the daemon reads itself unless it has unsaved changes. */
export function selectionIn(workspace: string): Attachment {
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error('Open a file, or select some text, to attach it.');
  const { document, selection } = editor;
  const { uri } = document;
  const isFile = uri.scheme === 'file';
  const isInside = uri.fsPath.startsWith(`${workspace}/`);
  const path = !isFile ? uri.toString(true) : isInside ? relative(workspace, uri.fsPath) : uri.fsPath;
  if (selection.isEmpty) return isFile && !document.isDirty ? { path } : { path, text: document.getText() };

  const first = selection.start.line + 1;
  const last = Math.max(first, selection.end.line + (selection.end.character > 0 ? 1 : 0));
  return { path: `${path}:${first === last ? first : `${first}-${last}`}`, text: document.getText(selection) };
}
