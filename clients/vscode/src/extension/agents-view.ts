import * as vscode from 'vscode';
import type { Agent } from '../shared/wire';
import { Part } from './part';
import { isMentionable } from './pickers';
import type { Survey } from './survey';

type Scope = Agent['scope'];
type Row = Scope | Agent;

const scopes: Record<Scope, string> = { project: 'Project', user: 'User', 'built-in': 'Built-in' };

const severities = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  info: vscode.DiagnosticSeverity.Information,
};

/** The agents by scope, and the faults in their files as the editor's diagnostics. */
export class AgentsView extends Part implements vscode.TreeDataProvider<Row> {
  private readonly changed = this.emitter();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view = this.own(vscode.window.createTreeView('subagentd.agents', { treeDataProvider: this }));
  private readonly problems = this.own(vscode.languages.createDiagnosticCollection('subagentd'));

  constructor(private readonly survey: Survey) {
    super();
    this.own(
      survey.onDidChange(() => {
        this.changed.fire();
        this.showProblems();
      }),
    );
  }

  getChildren(parent?: Row): Row[] {
    const agents = this.survey.found.catalog?.agents ?? [];
    if (parent) return agents.filter((agent) => agent.scope === parent);
    return (Object.keys(scopes) as Scope[]).filter((scope) => agents.some((agent) => agent.scope === scope));
  }

  getTreeItem(row: Row): vscode.TreeItem {
    if (typeof row === 'string') return new vscode.TreeItem(scopes[row], vscode.TreeItemCollapsibleState.Expanded);
    const tools = Object.keys(row.tools).filter((tool) => row.tools[tool] !== 'deny');
    const item = new vscode.TreeItem(row.name);
    item.description = row.description;
    item.tooltip = `${row.description}\n\nTools: ${tools.join(', ') || 'none'}`;
    item.iconPath = new vscode.ThemeIcon(row.mode === 'primary' ? 'comment-discussion' : 'hubot');
    item.contextValue = `${isMentionable(row) ? 'mentionable' : ''} ${row.path === undefined ? '' : 'file'}`;
    item.command = { command: 'subagentd.openAgent', title: 'Open', arguments: [row] };
    return item;
  }

  private showProblems(): void {
    const found = this.survey.found.catalog?.diagnostics ?? [];
    this.problems.clear();
    this.problems.set(
      found.map(({ path, line, message, severity }) => {
        const index = Math.max(line - 1, 0);
        const wholeLine = new vscode.Range(index, 0, index, Number.MAX_SAFE_INTEGER);
        const problem = new vscode.Diagnostic(wholeLine, message, severities[severity]);
        problem.source = 'subagentd';
        return [vscode.Uri.file(path), [problem]];
      }),
    );
  }
}
