// The chat's page.
import { batch } from '@preact/signals';
import { render } from 'preact';
import type { ChatNews } from '../shared/pages';
import type { SessionEvent } from '../shared/wire';
import { Asks } from './asks';
import { Composer } from './composer';
import { Button, Icon } from './controls';
import { draft } from './draft';
import { endings } from './format';
import { Grants, ObstacleAdvice, Welcome } from './guidance';
import { host, problem, state } from './host';
import { Note, Todos } from './messages';
import { Scroller } from './scroller';
import type { Session } from './session';
import { Activity, ChangeButtons, Spent, Transcript } from './transcript';
import { tree } from './tree';

/** Below the transcript: what the root is doing, or what may come next. */
function Outlook({ root }: { root: Session }) {
  if (root.isRunning) {
    return (
      <div class="working dim small">
        <Icon name="loading" />
        <Activity session={root} />
        <Spent session={root} />
      </div>
    );
  }
  return (
    <div class="actions">
      {root.result.value?.handoffs?.map((handoff, index) => (
        <Button
          key={index}
          kind="secondary"
          icon="arrow-right"
          title={`To ${handoff.agent}: ${handoff.prompt}`}
          onClick={() => void draft.handOff(handoff)}
        >
          {handoff.label}
        </Button>
      ))}
      {root.hasChanges.value && <ChangeButtons session={root} />}
    </div>
  );
}

/** A screen reader is told how a turn ended, and is spared the stream. */
function Announcement({ root }: { root?: Session }) {
  const result = root?.result.value;
  return (
    <div class="unseen" role="status">
      {result && endings[result.status].word}
    </div>
  );
}

function Problem() {
  if (problem.value === undefined) return null;
  return (
    <div class="problem" role="alert">
      <Note icon="error" text={problem.value} />
      <Button icon="close" title="Dismiss" onClick={() => (problem.value = undefined)} />
    </div>
  );
}

function Chat() {
  const root = tree.shownRoot.value;
  return (
    <>
      {root ? (
        <Scroller key={root}>
          <Transcript session={root} />
          <Outlook root={root} />
        </Scroller>
      ) : (
        <main>{!tree.isLoading.value && <Welcome />}</main>
      )}
      <footer>
        <Announcement root={root} />
        <ObstacleAdvice />
        <Grants />
        {root && <Todos session={root} />}
        <Problem />
        {root && <Asks />}
        <Composer />
      </footer>
    </>
  );
}

function hear(news: ChatNews): void {
  switch (news.type) {
    case 'state':
      state.value = news.state;
      break;
    case 'clear':
      tree.clear(news.loading);
      draft.addressee.value = problem.value = undefined;
      break;
    case 'events':
      for (const event of JSON.parse(news.json) as SessionEvent[]) tree.apply(event);
      if (news.caughtUp) tree.isLoading.value = false;
      requestAnimationFrame(() => setTimeout(() => void host.call('drawn', undefined)));
      break;
    case 'attach':
      draft.attach(news.attachment);
      break;
    case 'mention':
      draft.mention(news.agent);
      break;
    case 'focus':
      draft.focus();
  }
}

render(<Chat />, document.body);
// First, so that its answer comes before any news that would add to the draft.
void draft.restore();
host.listen((news: ChatNews) => batch(() => hear(news)));
window.addEventListener('focus', () => {
  if (document.activeElement === document.body) draft.focus();
});
