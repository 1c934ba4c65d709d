// The one place that wires the parts together, and names the commands.
import * as vscode from 'vscode';
import type { Agent } from '../shared/wire';
import { AgentFiles } from './agent-files';
import { AgentsView } from './agents-view';
import { Alerts } from './alerts';
import { Changes } from './changes';
import { chatHost } from './chat-host';
import { ChatView } from './chat-view';
import { Conversation } from './conversation';
import { Daemon } from './daemon';
import { setContext, showError } from './editor';
import { History } from './history';
import { KeyRing } from './launch';
import { Memory } from './memory';
import { Pickers } from './pickers';
import { showReport } from './report';
import { selectionIn } from './selection';
import { setKey, setUpInTerminal } from './setup';
import { Subscriptions } from './subscriptions';
import { Survey } from './survey';
import { Unsaved } from './unsaved';

export function activate(context: vscode.ExtensionContext): void {
  const own = <T extends vscode.Disposable>(part: T): T => {
    context.subscriptions.push(part);
    return part;
  };
  const keys = new KeyRing(context.secrets);
  const memory = new Memory(context.globalStorageUri);
  const daemon = own(new Daemon(keys));
  own(new Unsaved(daemon));
  const subscriptions = own(new Subscriptions(daemon, memory));
  const conversation = own(new Conversation(daemon, subscriptions));
  const survey = own(new Survey(daemon, conversation));
  const changes = own(new Changes(daemon, subscriptions));
  const host = chatHost({ daemon, conversation, survey, changes, memory });
  const chat = own(new ChatView({ daemon, subscriptions, conversation, survey }, host, context.extensionUri));
  const agentFiles = own(new AgentFiles(daemon, conversation, survey, context.extensionUri));
  const pickers = new Pickers(daemon, conversation, survey);
  const agents = own(new AgentsView(survey));
  own(new Alerts(subscriptions, chat, agents.view));

  const withSession = (work: (sessionId: string) => Promise<unknown>) => () =>
    conversation.sessionId === undefined ? undefined : work(conversation.sessionId);

  const commands: Record<string, (argument: never) => unknown> = {
    newChat: () => {
      conversation.startOver();
      return chat.reveal();
    },
    showSessions: async () =>
      (await new History(daemon, subscriptions, conversation.workspace).pick()) && chat.reveal(),
    showReport: withSession((sessionId) => showReport(daemon, sessionId)),
    showUsage: () => showReport(daemon),
    showChanges: withSession((sessionId) => changes.show(sessionId)),
    stop: withSession((sessionId) => host.cancel(sessionId)),
    attachSelection: () => chat.reveal({ type: 'attach', attachment: selectionIn(conversation.workspace) }),
    addSubagent: async () => {
      const agent = await pickers.subagent();
      if (agent !== undefined) await chat.reveal({ type: 'mention', agent });
    },
    pickAgent: () => pickers.agent(),
    pickModel: () => pickers.model(),
    pickMode: () => pickers.mode(),
    pickFolder: () => pickers.folder(),
    setKey: () => setKey(daemon, keys),
    forgetKeys: () => keys.clear(),
    setUp: () => setUpInTerminal(keys),
    reconnect: () => daemon.connect(),
    allowProposal: (shown?: vscode.Uri) => changes.answerProposal('allow', shown),
    denyProposal: (shown?: vscode.Uri) => changes.answerProposal('deny', shown),
    createAgent: () => agentFiles.create(),
    importAgent: () => agentFiles.import(),
    refreshAgents: () => survey.refresh(),
    openAgent: (agent: Agent) => agentFiles.open(agent),
    deleteAgent: (agent: Agent) => agentFiles.delete(agent),
    mentionAgent: (agent: Agent) => chat.reveal({ type: 'mention', agent: agent.name }),
  };
  for (const [name, run] of Object.entries(commands)) {
    const guarded = async (argument: never) => {
      try {
        await run(argument);
      } catch (error) {
        showError(error);
      }
    };
    own(vscode.commands.registerCommand(`subagentd.${name}`, guarded));
  }

  setContext('hasSession', conversation.sessionId !== undefined);
  void daemon.connect();
}
