// The two ways to a first model.
import * as vscode from 'vscode';
import type { Daemon } from './daemon';
import { howToLaunch, type KeyRing } from './launch';

export async function setKey(daemon: Daemon, keys: KeyRing): Promise<void> {
  const { vendors } = await daemon.call('setup/survey', {});
  const items = vendors.map(({ name, keyVariable, hasKey }) => ({
    label: name,
    description: hasKey ? `${keyVariable} is set` : keyVariable,
    keyVariable,
  }));
  const vendor = await vscode.window.showQuickPick(items, { placeHolder: 'Whose key is it?' });
  if (!vendor) return;
  const key = await vscode.window.showInputBox({
    title: vendor.keyVariable,
    prompt: "It is kept in the editor's secret storage.",
    password: true,
    ignoreFocusOut: true,
    validateInput: (typed) => (/^[!-~]*$/.test(typed.trim()) ? undefined : 'A key is ASCII, with no spaces.'),
  });
  if (key?.trim()) await keys.set(vendor.keyVariable, key.trim());
}

export async function setUpInTerminal(keys: KeyRing): Promise<void> {
  if (!vscode.workspace.isTrusted) throw new Error('Nothing is started in Restricted Mode.');
  const { executable, cwd, env } = await howToLaunch(keys);
  // A terminal closes with its program, which would take the last words away unread.
  const shellArgs = ['-c', '"$0" setup; printf "\\nPress Enter to close. "; read -r _', executable];
  // strictEnv: else a workspace's terminal settings could change PATH, and so which program this is.
  const options = { shellPath: '/bin/sh', shellArgs, cwd, env, strictEnv: true, isTransient: true };
  vscode.window.createTerminal({ name: 'subagentd setup', ...options }).show();
}
