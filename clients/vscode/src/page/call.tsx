import type { EventOf } from '../shared/wire';
import { Button, Fold, Icon } from './controls';
import { visible } from './format';
import { detail, doing } from './host';
import { Patch } from './patch';
import type { Call } from './session';

const icons: Record<EventOf<'tool.started'>['kind'], string> = {
  read: 'file',
  search: 'search',
  edit: 'edit',
  execute: 'terminal',
  fetch: 'globe',
  delegate: 'hubot',
  other: 'tools',
};

export function CallInput({ call }: { call: Call }) {
  const fields = Object.entries(call.started.input as Record<string, unknown>);
  if (fields.length === 0) return null;
  return (
    <pre>
      {fields.map(([name, value]) => (
        <div key={name}>
          <span class="dim">{visible(name)}: </span>
          {visible(typeof value === 'string' ? value : JSON.stringify(value))}
        </div>
      ))}
    </pre>
  );
}

function CallDetails({ call }: { call: Call }) {
  const { path, kind } = call.started;
  const diff = call.finished.value?.diff;
  return (
    <>
      {!diff && <CallInput call={call} />}
      {diff ? <Patch diff={diff} /> : call.output.value && <pre>{call.output.value}</pre>}
      {path !== undefined && (kind === 'read' || kind === 'edit') && (
        <Button icon="go-to-file" onClick={doing('open', { path })}>
          Open File
        </Button>
      )}
    </>
  );
}

export function CallRow({ call }: { call: Call }) {
  const { kind, title } = call.started;
  const status = call.finished.value?.status;
  const head = (
    <>
      <Icon name={status ? icons[kind] : 'loading'} />
      <span class="line">{visible(title)}</span>
      {status && status !== 'completed' && <span class={`outcome ${status}`}>{status}</span>}
    </>
  );
  return (
    <Fold class="call" head={head} startsOpen={detail.value === 'everything'}>
      {() => <CallDetails call={call} />}
    </Fold>
  );
}
