import { computed, signal } from '@preact/signals';
import { type Ask, pendingAfter } from '../shared/asks';
import type { SessionEvent } from '../shared/wire';
import { type Call, Session } from './session';

/** A root and its subagents, made from their events. */
class Tree {
  private readonly root = signal<Session>();
  /** None during the first replay, whose passing states are not worth drawing. */
  readonly shownRoot = computed(() => (this.isLoading.value ? undefined : this.root.value));
  readonly asks = signal<readonly Ask[]>([]);
  /** The sessions that wait for the user, or have one below them that does. */
  readonly waiting = computed(
    () => new Set(this.asks.value.flatMap((ask) => this.sessions.get(ask.sessionId)?.lineage ?? [])),
  );
  readonly isLoading = signal(true);
  private readonly sessions = new Map<string, Session>();

  callThatAsks({ sessionId, toolCallId }: Ask): Call | undefined {
    return this.sessions.get(sessionId)?.calls.get(toolCallId);
  }

  clear(isLoading: boolean): void {
    this.sessions.clear();
    this.root.value = undefined;
    this.asks.value = [];
    this.isLoading.value = isLoading;
  }

  apply(event: SessionEvent): void {
    if (event.type === 'session.started') {
      const session = new Session(event, this.sessions.get(event.parentId ?? ''));
      this.sessions.set(session.id, session);
      if (!session.parent) this.root.value = session;
    }
    this.sessions.get(event.sessionId)?.apply(event);
    this.asks.value = pendingAfter(this.asks.value, event);
  }
}

export const tree = new Tree();
