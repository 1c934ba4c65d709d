import * as vscode from 'vscode';
import type { FormHost, FormOptions } from '../shared/pages';
import type { Agent, Reply } from '../shared/wire';
import type { Conversation } from './conversation';
import type { Daemon } from './daemon';
import { confirm, inert, openFile } from './editor';
import { Page } from './page';
import { Part } from './part';
import type { Survey } from './survey';
import { Texts } from './texts';

/** Making, importing, opening and deleting agents. The daemon checks and writes every file. */
export class AgentFiles extends Part {
  private readonly prompts = this.own(new Texts('subagentd-agent'));

  constructor(
    private readonly daemon: Daemon,
    private readonly conversation: Conversation,
    private readonly survey: Survey,
    private readonly extension: vscode.Uri,
  ) {
    super();
  }

  async create(): Promise<void> {
    const { daemon } = this;
    const { workspace } = this.conversation;
    const { agents } = await daemon.call('agent/list', { workspace });
    const { models } = await daemon.call('model/list', { workspace });
    const options = { tools: Object.keys(agents[0]?.tools ?? {}), models };

    const panel = vscode.window.createWebviewPanel('subagentd.form', 'New Subagent', vscode.ViewColumn.Active, {
      retainContextWhenHidden: true,
    });
    const host: FormHost = {
      check: (agent) => daemon.call('agent/create', { ...agent, workspace, checkOnly: true }),
      create: async (agent) => {
        await this.showWritten(await daemon.call('agent/create', { ...agent, workspace }));
        panel.dispose();
      },
    };
    const page: Page<FormHost, FormOptions> = new Page(panel.webview, this.extension, 'form', host, () =>
      page.tell(options),
    );
    panel.onDidDispose(() => page.dispose());
  }

  async import(): Promise<void> {
    const { workspace } = this.conversation;
    const [file] = (await vscode.window.showOpenDialog({ title: 'Import an agent file', openLabel: 'Import' })) ?? [];
    if (!file) return;
    const places = [
      { label: 'This project', scope: 'project' },
      { label: 'All my projects', scope: 'user' },
    ] as const;
    const place = await vscode.window.showQuickPick(places, { placeHolder: 'Where should it be available?' });
    if (!place) return;
    await this.showWritten(
      await this.daemon.call('agent/import', { workspace, path: file.fsPath, scope: place.scope }),
    );
  }

  async open({ name, path }: Agent): Promise<void> {
    if (path !== undefined) return openFile(path);
    const { prompt } = await this.daemon.call('agent/get', { workspace: this.conversation.workspace, name });
    await vscode.window.showTextDocument(this.prompts.add(`/${name}.md`, prompt));
  }

  async delete({ name, path = '' }: Agent): Promise<void> {
    if (!(await confirm(`Delete the agent "${name}"?`, `This removes ${path}.`, 'Delete'))) return;
    await this.daemon.call('agent/delete', { workspace: this.conversation.workspace, name });
    await this.survey.refresh();
  }

  private async showWritten({ path, diagnostics }: Reply<'agent/create'>): Promise<void> {
    void this.survey.refresh();
    await openFile(path);
    const remarks = diagnostics.map((diagnostic) => diagnostic.message).join(' ');
    if (remarks) void vscode.window.showWarningMessage(inert(remarks));
  }
}
