import type { EventOf, SessionEvent } from './wire';

/** An approval or a question. */
export type Ask = EventOf<'approval.requested' | 'question.asked'>;

export function idOf(ask: Ask): string {
  return ask.type === 'approval.requested' ? ask.approvalId : ask.questionId;
}

/** Those that wait after this event. It is the same array if the event is about something else. */
export function pendingAfter(pending: readonly Ask[], event: SessionEvent): readonly Ask[] {
  switch (event.type) {
    case 'approval.requested':
    case 'question.asked':
      return [...pending, event];
    case 'approval.resolved':
      return pending.filter((ask) => idOf(ask) !== event.approvalId);
    case 'question.answered':
      return pending.filter((ask) => idOf(ask) !== event.questionId);
    default:
      return pending;
  }
}
