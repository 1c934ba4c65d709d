// The entries of a transcript that are neither calls nor subagents.
import type { Attachment, EventOf } from '../shared/wire';
import { Button, Fold, Icon } from './controls';
import { endings, spending, visible } from './format';
import { detail, doing } from './host';
import { Markdown } from './markdown';
import type { Answer, Session } from './session';

const mostListed = 20;

export function AttachmentChip({ attachment, onRemove }: { attachment: Attachment; onRemove?: () => void }) {
  const { path, image } = attachment;
  return (
    <span class="chip" title={path}>
      <Icon name={image ? 'file-media' : 'file'} />
      <span class="line">{visible(path.slice(path.lastIndexOf('/') + 1))}</span>
      {onRemove && <Button icon="close" title={`Remove ${path}`} onClick={onRemove} />}
    </span>
  );
}

export function Prompt({ message }: { message: EventOf<'message.completed' | 'message.queued'> }) {
  if (message.role === 'daemon') return <Note icon="info" text={message.text.replace(/^\[(.*)\]$/s, '$1')} />;
  const isQueued = message.type === 'message.queued';
  return (
    <div class={isQueued ? 'prompt queued' : 'prompt'}>
      <div class="text">{message.text}</div>
      {message.attachments?.map((attachment, index) => (
        <AttachmentChip key={index} attachment={attachment} />
      ))}
      {isQueued && <div class="dim small">Enters at the next step</div>}
    </div>
  );
}

export function AnswerText({ answer }: { answer: Answer }) {
  const head = (
    <>
      <Icon name="lightbulb" />
      <span class="line">Reasoning</span>
    </>
  );
  return (
    <div class="answer">
      {answer.reasoning.value && detail.value !== 'answers' && (
        <Fold class="call" head={head} startsOpen={detail.value === 'everything'}>
          {() => <div class="text dim">{answer.reasoning}</div>}
        </Fold>
      )}
      {answer.answeredBy.value && <div class="dim small">From {answer.answeredBy}</div>}
      <Markdown text={answer.text} />
    </div>
  );
}

export function Note({ icon, text }: { icon: string; text: string }) {
  return (
    <div class={`note ${icon}`}>
      <Icon name={icon} />
      <span class="text">{text}</span>
    </div>
  );
}

function listed(items: string[]): string {
  const more = items.length - mostListed;
  return visible(items.slice(0, mostListed).join('; ')) + (more > 0 ? `; and ${more} more` : '');
}

/** The daemon's own record of a turn. */
export function Ending({ event }: { event: EventOf<'turn.finished'> }) {
  const { sessionId, status, error, changedFiles, denied, unmerged, durationMs, totalUsage } = event.result;
  const { word, icon } = endings[status];
  return (
    <div class="ending">
      {error && <Note icon={icon} text={error.message} />}
      {denied.length > 0 && <Note icon="circle-slash" text={`Denied: ${listed(denied)}`} />}
      {unmerged && <Note icon="warning" text={`Not merged: ${listed(unmerged.paths)}. Kept in ${unmerged.worktree}`} />}
      {changedFiles.length > 0 && (
        <div class="note">
          <Icon name="diff" />
          <span class="files">
            Changed:
            {changedFiles.slice(0, mostListed).map((path) => (
              <Button
                key={path}
                kind="link"
                title="Show the changes"
                onClick={doing('showChanges', { sessionId, path })}
              >
                {visible(path)}
              </Button>
            ))}
            {changedFiles.length > mostListed && `and ${changedFiles.length - mostListed} more`}
          </span>
        </div>
      )}
      <div class="dim small">
        {word} · {spending(durationMs, totalUsage)}
      </div>
    </div>
  );
}

export function Todos({ session }: { session: Session }) {
  const items = session.todos.value;
  if (items.length === 0) return null;
  const icons = { pending: 'circle-large', in_progress: 'circle-large-filled', completed: 'pass' };
  const done = items.filter((item) => item.status === 'completed').length;
  const head = (
    <>
      <Icon name="checklist" />
      <span class="line">{items.find((item) => item.status === 'in_progress')?.text ?? 'To do'}</span>
      <span class="outcome">
        {done} of {items.length}
      </span>
    </>
  );
  return (
    <Fold class="call todos" head={head}>
      {() => items.map((item, index) => <Note key={index} icon={icons[item.status]} text={item.text} />)}
    </Fold>
  );
}
