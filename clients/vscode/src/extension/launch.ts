import { homedir } from 'node:os';
import * as vscode from 'vscode';

type Keys = Record<string, string>;

/** How subagentd is started. Nothing in a workspace has a say in it. */
export interface Launch {
  executable: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** Vendors' keys, in the editor's secret storage, by the name of their variable. */
export class KeyRing {
  /** In this window or another. */
  readonly onDidChange: vscode.Event<unknown>;

  constructor(private readonly secrets: vscode.SecretStorage) {
    this.onDidChange = secrets.onDidChange;
  }

  async all(): Promise<Keys> {
    return JSON.parse((await this.secrets.get('keys')) ?? '{}') as Keys;
  }

  async set(variable: string, key: string): Promise<void> {
    await this.secrets.store('keys', JSON.stringify({ ...(await this.all()), [variable]: key }));
  }

  async clear(): Promise<void> {
    await this.secrets.delete('keys');
  }
}

export async function howToLaunch(keys: KeyRing): Promise<Launch> {
  const env = { ...process.env, ...(await keys.all()) };
  // The editor sets this for its extensions. It would turn any Electron program that an agent runs into Node.
  delete env.ELECTRON_RUN_AS_NODE;
  return {
    // The setting has the scope "machine", so a workspace cannot give it.
    executable: vscode.workspace.getConfiguration('subagentd').get<string>('path') || 'subagentd',
    // Not the workspace, where a relative path, or "." in PATH, would find a stranger's program.
    cwd: homedir(),
    env,
  };
}
