// A session's entries. A subagent's card holds a transcript of its own.
import { signal, useComputed } from '@preact/signals';
import { CallRow } from './call';
import { Button, Fold, Icon } from './controls';
import { draft } from './draft';
import { endings, spending, visible } from './format';
import { detail, doing } from './host';
import { LongList } from './long-list';
import { AnswerText, Ending, Note, Prompt, Todos } from './messages';
import type { Call, Entry, Session, Team } from './session';
import { tree } from './tree';

const now = signal(Date.now());
setInterval(() => (now.value = Date.now()), 1000);

export function Transcript({ session }: { session: Session }) {
  const queued = session.queued.value.filter((message) => message.fromTurnId === undefined);
  return (
    <div class="transcript">
      <LongList log={session.entries} Row={session.parent ? EntryRow : RootRow} />
      {queued.map((message) => (
        <Prompt key={message.seq} message={message} />
      ))}
    </div>
  );
}

function RootRow({ item }: { item: Entry }) {
  if (item.type === 'call' && detail.value === 'answers') {
    const end = item.finished.value;
    if (!end || (end.status === 'completed' && end.changedFile === undefined)) return null;
  }
  return <EntryRow item={item} />;
}

function EntryRow({ item }: { item: Entry }) {
  switch (item.type) {
    case 'answer':
      return <AnswerText answer={item} />;
    case 'call':
      return <CallRow call={item} />;
    case 'team':
      return <TeamCards team={item} />;
    case 'message.completed':
      return <Prompt message={item} />;
    case 'notice':
      return <Note icon={item.severity} text={item.text} />;
    case 'history.compacted':
      return <Note icon="fold" text="The model now has a summary in place of the messages above." />;
    case 'turn.finished':
      return <Ending event={item} />;
  }
}

function TeamCards({ team }: { team: Team }) {
  return (
    <div class="team">
      {team.size.value > 1 && <Progress team={team} />}
      <LongList log={team} Row={Delegation} />
    </div>
  );
}

function Progress({ team }: { team: Team }) {
  const size = team.size.value;
  const ends = team.items.map(
    ({ child, finished }) => (child.value ? child.value.result.value : finished.value)?.status,
  );
  const ended = ends.filter((status) => status !== undefined).length;
  const short = ended - ends.filter((status) => status === 'completed').length;
  return (
    <div class="progress dim small">
      <span>
        {ended - short} of {size} subagents done{short > 0 && `, ${short} did not finish`}
      </span>
      {ended < size && <progress value={ended} max={size} aria-label="Subagents that have ended" />}
    </div>
  );
}

function Delegation({ item }: { item: Call }) {
  const child = item.child.value;
  return child ? <Card session={child} /> : <CallRow call={item} />;
}

/** What a running session is doing, and has spent so far. */
export function Activity({ session }: { session: Session }) {
  const text = useComputed(() =>
    tree.waiting.value.has(session) ? 'Waiting for you' : visible(session.activity.value) || 'Working',
  );
  return <span class="line activity">{text}</span>;
}

export function Spent({ session }: { session: Session }) {
  const text = useComputed(() => {
    const ms = session.result.value?.durationMs ?? now.value - (session.turn.value?.timeMs ?? now.value);
    return spending(ms, session.usage.value);
  });
  return <span class="spent">{text}</span>;
}

function CardHead({ session }: { session: Session }) {
  const { agent, title = '' } = session.started;
  const status = session.result.value?.status;
  const isWaiting = useComputed(() => tree.waiting.value.has(session)).value;
  const running = isWaiting ? { icon: 'bell-dot', word: 'Waiting' } : { icon: 'loading', word: 'Running' };
  const { icon, word } = status ? endings[status] : running;
  return (
    <>
      <Icon name={icon} label={word} />
      <span class="lines">
        <span class="line">
          <strong>{agent}</strong> {visible(title)}
        </span>
        <span class="status dim small">
          {status ? <span class="line">{word}</span> : <Activity session={session} />}
          <Spent session={session} />
        </span>
      </span>
    </>
  );
}

function CardBody({ session }: { session: Session }) {
  const { invocation, reason, title } = session.started;
  const chooser = invocation === 'manual' ? 'you' : (session.parent?.started.agent ?? 'its parent');
  return (
    <>
      <div class="actions">
        {session.isRunning && (
          <Button icon="debug-stop" title="Stop this subagent alone" onClick={doing('cancel', session.id)}>
            Stop
          </Button>
        )}
        <Button icon="comment" title="Write to this subagent" onClick={() => draft.address(session)}>
          Message
        </Button>
        <ChangeButtons session={session} />
      </div>
      <div class="origin dim small">
        Chosen by {chooser}
        {reason && reason !== title && `: ${reason}`}
        <div>Model: {session.turn.value?.model}</div>
      </div>
      <Transcript session={session} />
      <Todos session={session} />
    </>
  );
}

export function ChangeButtons({ session }: { session: Session }) {
  const [whose, all] = session.parent ? ['this subagent', ''] : ['this whole session', ' All'];
  const disabled = !session.hasChanges.value;
  return (
    <>
      <Button
        icon="diff"
        title={`Show what ${whose} changed`}
        disabled={disabled}
        onClick={doing('showChanges', { sessionId: session.id })}
      >
        Diff{all}
      </Button>
      <Button
        icon="discard"
        title={`Take back what ${whose} changed`}
        disabled={disabled}
        onClick={doing('undo', session.id)}
      >
        Undo{all}
      </Button>
    </>
  );
}

function Card({ session }: { session: Session }) {
  return (
    <Fold class="card" head={<CardHead session={session} />} startsOpen={detail.value === 'everything'}>
      {() => <CardBody session={session} />}
    </Fold>
  );
}
