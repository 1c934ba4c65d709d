// Approvals and questions. They stand above the input box, so that one from deep in a closed card is still seen.
import { useSignal } from '@preact/signals';
import { useEffect } from 'preact/hooks';
import { type Ask, idOf } from '../shared/asks';
import type { EventOf, Params } from '../shared/wire';
import { pathOf } from '../shared/words';
import { CallInput } from './call';
import { Button, Icon, isSubmit } from './controls';
import { draft } from './draft';
import { visible } from './format';
import { attempt, doing } from './host';
import { Note } from './messages';
import { Patch } from './patch';
import { tree } from './tree';

/** A click that was meant for the one before, or for what was there a moment ago, must not answer this one. */
const armingMs = 500;

const risks = { network: 'This command gets the network.', noSandbox: 'This command runs outside the sandbox.' };

function useArmed(): boolean {
  const isArmed = useSignal(false);
  useEffect(() => {
    const timer = setTimeout(() => (isArmed.value = true), armingMs);
    return () => clearTimeout(timer);
  }, []);
  return isArmed.value;
}

function Words({ hint, onInput, onSubmit }: { hint: string; onInput: (text: string) => void; onSubmit: () => void }) {
  return (
    <input
      type="text"
      placeholder={hint}
      aria-label={hint}
      onInput={(input) => onInput(input.currentTarget.value.trim())}
      onKeyDown={(key) => isSubmit(key) && onSubmit()}
    />
  );
}

function Approval({ ask }: { ask: EventOf<'approval.requested'> }) {
  const { approvalId, title, reason, command, diff, beyond, canRemember } = ask;
  const disabled = !useArmed();
  const message = useSignal('');
  const respond = (answer: Omit<Params<'approval/respond'>, 'approvalId'>) => () => {
    draft.focus();
    void attempt('approve', { approvalId, ...answer });
  };
  const deny = respond({ decision: 'deny', message: message.value || undefined });
  const subject = command ?? (diff ? undefined : (ask.path ?? ask.subject));
  // The title may be cut, and a host says nothing of what is sent to it.
  const call = command === undefined && !diff && tree.callThatAsks(ask);
  return (
    <>
      <div class="what">
        <div class="title">
          <strong class="text">{command === undefined ? visible(title) : 'Run this command?'}</strong>
          {diff && (
            <Button icon="diff" onClick={doing('showProposal', approvalId)}>
              Open Diff
            </Button>
          )}
        </div>
        {subject !== undefined && <pre>{visible(subject)}</pre>}
        {call && <CallInput call={call} />}
        {diff && <Patch diff={diff} />}
        <div class="dim small text">Asked because {visible(reason)}.</div>
      </div>
      {beyond && <Note icon="warning" text={risks[beyond]} />}
      <div class="actions">
        <Button kind="primary" disabled={disabled} onClick={respond({ decision: 'allow' })}>
          Allow
        </Button>
        <Button kind="secondary" disabled={disabled} onClick={deny}>
          Deny
        </Button>
        <Words hint="Say why not" onInput={(text) => (message.value = text)} onSubmit={deny} />
      </div>
      {canRemember && (
        <div class="actions dim small">
          Always allow this:
          <Button kind="link" disabled={disabled} onClick={respond({ decision: 'allow', remember: 'session' })}>
            in this session
          </Button>
          or
          <Button kind="link" disabled={disabled} onClick={respond({ decision: 'allow', remember: 'workspace' })}>
            in this workspace
          </Button>
        </div>
      )}
    </>
  );
}

function Question({ ask }: { ask: EventOf<'question.asked'> }) {
  const disabled = !useArmed();
  const typed = useSignal('');
  const respond = (answer?: string) => () => {
    draft.focus();
    void attempt('answer', { questionId: ask.questionId, answer });
  };
  return (
    <>
      <div class="what">
        <strong class="text">{ask.question}</strong>
        <div class="actions">
          {ask.options.map((option, index) => (
            <Button key={index} kind="secondary" disabled={disabled} onClick={respond(option)}>
              {option}
            </Button>
          ))}
        </div>
      </div>
      <div class="actions">
        <Words
          hint="Your answer"
          onInput={(text) => (typed.value = text)}
          onSubmit={() => typed.value && respond(typed.value)()}
        />
        <Button kind="primary" disabled={!typed.value} onClick={respond(typed.value)}>
          Answer
        </Button>
        <Button kind="secondary" disabled={disabled} onClick={respond()}>
          Skip
        </Button>
      </div>
    </>
  );
}

export function Asks() {
  const asks = tree.asks.value;
  const chosen = useSignal<Ask>();
  const index = Math.max(chosen.value ? asks.indexOf(chosen.value) : 0, 0);
  const ask = asks[index];
  if (!ask) return null;
  const turn = (by: number) => () => (chosen.value = asks.at((index + by) % asks.length));
  return (
    <section class="ask" aria-label="Waiting for you">
      <header>
        <Icon name={ask.type === 'approval.requested' ? 'shield' : 'question'} />
        <span class="path text" role="alert">
          {pathOf(ask.agentPath)} asks
        </span>
        {asks.length > 1 && (
          <span class="pager small">
            <Button icon="chevron-left" title="Previous" onClick={turn(-1)} />
            {index + 1} of {asks.length}
            <Button icon="chevron-right" title="Next" onClick={turn(1)} />
          </span>
        )}
      </header>
      {ask.type === 'approval.requested' ? (
        <Approval key={idOf(ask)} ask={ask} />
      ) : (
        <Question key={idOf(ask)} ask={ask} />
      )}
    </section>
  );
}
