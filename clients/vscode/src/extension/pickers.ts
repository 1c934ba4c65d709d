import * as vscode from 'vscode';
import type { Agent, Mode } from '../shared/wire';
import { modes } from '../shared/words';
import type { Conversation } from './conversation';
import type { Daemon } from './daemon';
import { inert } from './editor';
import type { Survey } from './survey';

export function isMentionable(agent: Agent): boolean {
  return agent.userInvocable && agent.mode !== 'primary';
}

function tick(isCurrent: boolean): vscode.ThemeIcon {
  return new vscode.ThemeIcon(isCurrent ? 'check' : 'blank');
}

function itemOf(agent: Agent): vscode.QuickPickItem & { agent?: string } {
  return { label: inert(agent.name), description: inert(agent.description), agent: agent.name };
}

/** The chat's choices, in the editor's own lists. */
export class Pickers {
  constructor(
    private readonly daemon: Daemon,
    private readonly conversation: Conversation,
    private readonly survey: Survey,
  ) {}

  async agent(): Promise<void> {
    const current = this.conversation.choices.agent ?? 'main';
    const agents = (await this.agents()).filter((agent) => agent.userInvocable);
    const group = (label: string, members: Agent[]): ReturnType<typeof itemOf>[] => [
      { label, kind: vscode.QuickPickItemKind.Separator },
      ...members.map((agent) => ({ ...itemOf(agent), iconPath: tick(agent.name === current) })),
    ];
    const items = [
      ...group(
        'Main agents',
        agents.filter((agent) => agent.mode !== 'subagent'),
      ),
      ...group(
        'Subagents',
        agents.filter((agent) => agent.mode === 'subagent'),
      ),
    ];
    const picked = await vscode.window.showQuickPick(items, { placeHolder: 'The agent to talk with' });
    if (picked) await this.conversation.choose({ agent: picked.agent });
  }

  /** The name of one to mention, unless the user has chosen to make a new one. */
  async subagent(): Promise<string | undefined> {
    const create: ReturnType<typeof itemOf> = { label: '$(add) Create new subagent...', alwaysShow: true };
    const items = [...(await this.agents()).filter(isMentionable).map(itemOf), create];
    const picked = await vscode.window.showQuickPick(items, { placeHolder: 'The subagent to send this to' });
    if (picked === create) await vscode.commands.executeCommand('subagentd.createAgent');
    return picked?.agent;
  }

  async model(): Promise<void> {
    const listed = await this.daemon.call('model/list', { workspace: this.conversation.workspace });
    const current = this.conversation.choices.model ?? listed.default;
    const items = listed.models.map((model) => ({
      label: inert(model),
      description: model === listed.default ? 'default' : undefined,
      iconPath: tick(model === current),
      model,
    }));
    const other = { label: 'Another model...', iconPath: tick(false), alwaysShow: true, model: undefined };
    const picked = await vscode.window.showQuickPick([...items, other], { placeHolder: 'The model for the next turn' });
    if (!picked) return;
    const model =
      picked.model ?? (await vscode.window.showInputBox({ prompt: 'A model, as provider/id or an alias.' }));
    if (model?.trim()) await this.conversation.choose({ model: model.trim() });
  }

  async mode(): Promise<void> {
    const current = this.conversation.choices.mode ?? this.survey.found.defaults?.mode;
    const items = (Object.keys(modes) as Mode[]).map((mode) => ({
      ...modes[mode],
      iconPath: tick(mode === current),
      mode,
    }));
    const picked = await vscode.window.showQuickPick(items, { placeHolder: 'What the agents may do without asking' });
    if (picked) await this.conversation.choose({ mode: picked.mode });
  }

  async folder(): Promise<void> {
    const folder = await vscode.window.showWorkspaceFolderPick({ placeHolder: 'The folder for a new chat' });
    if (folder) this.conversation.startOver(folder);
  }

  private async agents(): Promise<Agent[]> {
    return (await this.daemon.call('agent/list', { workspace: this.conversation.workspace })).agents;
  }
}
