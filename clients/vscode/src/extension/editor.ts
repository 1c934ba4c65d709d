// Small dealings with the editor, where others' text must stay text.
import * as vscode from 'vscode';
import { messageOf } from '../shared/words';

/** A notification turns [text](command:...) into a link that runs the command, and a list turns $(name) into an icon. */
export function inert(text: string): string {
  return text.replace(/(?<=[\]$])\(/g, '\u200b(');
}

export function showError(error: unknown): void {
  void vscode.window.showErrorMessage(inert(messageOf(error)));
}

export function setContext(name: string, value: boolean): void {
  void vscode.commands.executeCommand('setContext', `subagentd.${name}`, value);
}

export async function openFile(path: string, line?: number): Promise<void> {
  const selection = line === undefined ? undefined : new vscode.Range(line - 1, 0, line - 1, 0);
  await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(path), { selection });
}

export async function confirm(question: string, detail: string, action: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, action)) === action;
}
