// All that passes between the extension and its pages. A page can do only what is named here.
import type { Attachment, Handoff, Mode, Params, Reply } from './wire';

/** What a page may call: by name, a function of one argument. */
export type Calls<Host> = Record<keyof Host, (argument: never) => unknown>;

export interface PageCall {
  id: number;
  name: string;
  argument: unknown;
}

export type ToPage<News> = { news: News } | { id: number; result?: unknown; error?: string };

/** How much of a running command's output is shown. Its result then replaces that. */
export const keptOutputCharacters = 20_000;

/** What stands between the user and a first answer. */
export type Obstacle =
  | { kind: 'restricted' | 'noFolder' | 'connecting' | 'noModel' }
  | { kind: 'noDaemon' | 'lost' | 'badSettings'; message: string };

export interface Choices {
  agent?: string;
  model?: string;
  mode?: Mode;
}

export type Detail = 'answers' | 'steps' | 'everything';

export interface ChatState {
  obstacle?: Obstacle;
  choices: Choices;
  /** What the settings give where nothing is chosen. */
  defaults?: Choices;
  /** Only if the window has several. */
  folder?: string;
  grants?: Reply<'workspace/grants'>;
  detail: Detail;
}

export type ChatNews =
  | { type: 'state'; state: ChatState }
  | { type: 'clear'; loading: boolean }
  | { type: 'events'; json: string; caughtUp: boolean }
  | { type: 'attach'; attachment: Attachment }
  | { type: 'mention'; agent: string }
  | { type: 'focus' };

/** The commands that the chat's buttons run. */
export const chatCommands = {
  addSubagent: ['subagentd.addSubagent'],
  attachSelection: ['subagentd.attachSelection'],
  createAgent: ['subagentd.createAgent'],
  manageTrust: ['workbench.trust.manage'],
  openFolder: ['workbench.action.files.openFolder'],
  pickAgent: ['subagentd.pickAgent'],
  pickFolder: ['subagentd.pickFolder'],
  pickMode: ['subagentd.pickMode'],
  pickModel: ['subagentd.pickModel'],
  reconnect: ['subagentd.reconnect'],
  setKey: ['subagentd.setKey'],
  setPath: ['workbench.action.openSettings', 'subagentd.path'],
  setUp: ['subagentd.setUp'],
  showSessions: ['subagentd.showSessions'],
} as const;

export type ChatCommand = keyof typeof chatCommands;

export interface Message {
  prompt: string;
  attachments: Attachment[];
  /** A subagent. Default: the root. */
  sessionId?: string;
}

export interface SavedDraft {
  text: string;
  attachments: readonly Attachment[];
}

export interface ChatHost {
  /** The next events are sent only after this. */
  drawn(nothing: undefined): void;
  savedDraft(nothing: undefined): SavedDraft | undefined;
  saveDraft(draft: SavedDraft): void;
  send(message: Message): Promise<unknown>;
  complete(text: string): Promise<Reply<'prompt/complete'>>;
  handOff(handoff: Handoff): Promise<unknown>;
  cancel(sessionId: string): Promise<unknown>;
  undo(sessionId: string): Promise<unknown>;
  showChanges(of: { sessionId: string; path?: string }): Promise<unknown>;
  showProposal(approvalId: string): Promise<unknown>;
  approve(answer: Params<'approval/respond'>): Promise<unknown>;
  answer(answer: Params<'question/respond'>): Promise<unknown>;
  trust(digest: string): Promise<unknown>;
  open(place: { path: string; line?: number }): Promise<unknown>;
  copy(text: string): Promise<unknown>;
  run(command: ChatCommand): Promise<unknown>;
}

export type NewAgent = Omit<Params<'agent/create'>, 'workspace' | 'checkOnly'>;

export interface FormOptions {
  tools: string[];
  models: string[];
}

export interface FormHost {
  check(agent: NewAgent): Promise<unknown>;
  create(agent: NewAgent): Promise<unknown>;
}
