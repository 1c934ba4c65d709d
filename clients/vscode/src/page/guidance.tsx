// What the chat says before there is anything to show, and when something is in the way.
import type { ChatCommand, Obstacle } from '../shared/pages';
import { counted } from '../shared/words';
import { Button, Fold, Icon } from './controls';
import { visible } from './format';
import { doing, state } from './host';

interface Advice {
  title: string;
  text: string;
  actions: [label: string, command: ChatCommand][];
}

const advice: Record<Exclude<Obstacle['kind'], 'connecting'>, Advice> = {
  restricted: {
    title: 'This folder is in Restricted Mode',
    text: 'Agents read its files and follow its instructions, so nothing starts until you trust it.',
    actions: [['Manage Workspace Trust', 'manageTrust']],
  },
  noFolder: { title: 'No folder is open', text: 'Agents work in a folder.', actions: [['Open Folder', 'openFolder']] },
  noDaemon: {
    title: 'subagentd cannot be started',
    text: 'Install it on this machine, or say where it is.',
    actions: [
      ['Set Its Path', 'setPath'],
      ['Try Again', 'reconnect'],
    ],
  },
  lost: {
    title: 'Reconnecting to subagentd',
    text: 'Your sessions are stored, and this one goes on from where it was.',
    actions: [['Try Now', 'reconnect']],
  },
  noModel: {
    title: 'No model is set up',
    text: "Give a vendor's key, or use a model server of your own.",
    actions: [
      ['Enter an API Key', 'setKey'],
      ['Set Up in the Terminal', 'setUp'],
    ],
  },
  badSettings: { title: 'The settings need mending', text: '', actions: [['Check Again', 'reconnect']] },
};

export function ObstacleAdvice() {
  const { obstacle } = state.value;
  if (!obstacle || obstacle.kind === 'connecting') return null;
  const { title, text, actions } = advice[obstacle.kind];
  return (
    <section class="advice" role="status">
      <strong>{title}</strong>
      <div class="text">{'message' in obstacle ? `${obstacle.message} ${text}`.trim() : text}</div>
      <div class="actions">
        {actions.map(([label, command], index) => (
          <Button key={command} kind={index === 0 ? 'primary' : 'secondary'} onClick={doing('run', command)}>
            {label}
          </Button>
        ))}
      </div>
    </section>
  );
}

/** What the project's own files ask for. The button is given only with the whole list. */
export function Grants() {
  const { grants } = state.value;
  if (!grants?.waiting.length) return null;
  const head = (
    <>
      <Icon name="workspace-untrusted" />
      <span class="line">This project asks for {counted(grants.waiting.length, 'permission')}</span>
    </>
  );
  return (
    <Fold class="call grants" head={head}>
      {() => (
        <>
          {grants.waiting.map(({ file, text }, index) => (
            <div key={index}>
              <Button kind="link" onClick={doing('open', { path: file })}>
                {visible(file)}
              </Button>
              <pre>{visible(text)}</pre>
            </div>
          ))}
          <Button kind="primary" onClick={doing('trust', grants.digest)}>
            Trust These
          </Button>
        </>
      )}
    </Fold>
  );
}

export function Welcome() {
  return (
    <div class="welcome">
      <Icon name="type-hierarchy-sub" />
      <h1>Work with subagents</h1>
      <p class="dim">
        Ask for anything, and the main agent hands out the work. Begin a line with @ to choose who does it.
      </p>
      {!state.value.obstacle && (
        <div class="actions">
          <Button kind="link" onClick={doing('run', 'showSessions')}>
            Earlier sessions
          </Button>
          <Button kind="link" onClick={doing('run', 'createAgent')}>
            Create new subagent
          </Button>
        </div>
      )}
    </div>
  );
}
