import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { chatCommands, type ChatHost } from '../shared/pages';
import type { Changes } from './changes';
import type { Conversation } from './conversation';
import type { Daemon } from './daemon';
import { openFile } from './editor';
import type { Memory } from './memory';
import type { Survey } from './survey';

interface Parts {
  daemon: Daemon;
  conversation: Conversation;
  survey: Survey;
  changes: Changes;
  memory: Memory;
}

/** What the chat's page may have done for it. */
export function chatHost({ daemon, conversation, survey, changes, memory }: Parts): Omit<ChatHost, 'drawn'> {
  return {
    savedDraft: () => memory.kept.draft,
    saveDraft: (draft) => memory.keep({ draft }),
    send: (message) => conversation.send(message),
    complete: (text) => daemon.call('prompt/complete', { workspace: conversation.workspace, text }),
    handOff: ({ agent, model }) => conversation.choose({ agent, ...(model !== undefined && { model }) }),
    cancel: (sessionId) => daemon.call('session/cancel', { sessionId }),
    undo: (sessionId) => changes.undo(sessionId),
    showChanges: ({ sessionId, path }) => changes.show(sessionId, path),
    showProposal: (approvalId) => changes.showProposal(approvalId),
    approve: (answer) => daemon.call('approval/respond', answer),
    answer: (answer) => daemon.call('question/respond', answer),
    trust: (digest) =>
      daemon
        .call('workspace/trust', { workspace: conversation.workspace, digest })
        .finally(() => void survey.refresh()),
    open: ({ path, line }) => openFile(resolve(conversation.workspace, path), line),
    copy: async (text) => vscode.env.clipboard.writeText(text),
    run: async (name) => {
      const [command, ...rest] = chatCommands[name];
      await vscode.commands.executeCommand(command, ...rest);
    },
  };
}
