import * as vscode from 'vscode';
import type { Daemon } from './daemon';

/** The daemon's page for a session, or else its usage dashboard. It needs no script, and may run none. */
export async function showReport(daemon: Daemon, sessionId?: string): Promise<void> {
  const { html } = await daemon.call('report/render', { sessionId });
  const title = sessionId === undefined ? 'Subagent Usage' : 'Session Report';
  const options = { enableScripts: false, enableForms: false, enableFindWidget: true, localResourceRoots: [] };
  vscode.window.createWebviewPanel('subagentd.report', title, vscode.ViewColumn.Active, options).webview.html = html;
}
