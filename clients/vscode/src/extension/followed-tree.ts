import { type Ask, pendingAfter } from '../shared/asks';
import type { Choices } from '../shared/pages';
import type { SessionEvent } from '../shared/wire';

/** How far one tree's log has been read, and the little that the extension itself needs from it. */
export class FollowedTree {
  lastSeq = 0;
  /** Where the replay ends. It is unknown until the daemon has answered the subscription. */
  replayEnd = Infinity;
  asks: readonly Ask[] = [];
  /** The sessions that are in a turn. */
  readonly working = new Set<string>();
  workspace?: string;
  title?: string;
  choices: Choices = {};
  private readonly members: Set<string>;

  constructor(readonly id: string) {
    this.members = new Set([id]);
  }

  get caughtUp(): boolean {
    return this.lastSeq >= this.replayEnd;
  }

  /** Refuses another tree's event, and one that an earlier subscription still had on its way. */
  take(event: SessionEvent): boolean {
    const known = event.type === 'session.started' ? (event.parentId ?? event.sessionId) : event.sessionId;
    if (!this.members.has(known)) return false;
    if (event.seq === undefined) return this.caughtUp;
    if (event.seq !== this.lastSeq + 1) return false;

    this.lastSeq = event.seq;
    this.members.add(event.sessionId);
    this.asks = pendingAfter(this.asks, event);
    if (event.type === 'turn.started') this.working.add(event.sessionId);
    if (event.type === 'turn.finished') this.working.delete(event.sessionId);
    if (event.sessionId === this.id) this.describeRoot(event);
    return true;
  }

  private describeRoot(event: SessionEvent): void {
    if (event.type === 'session.started') this.workspace = event.workspace;
    if (event.type !== 'session.started' && event.type !== 'session.updated') return;
    const { agent = this.choices.agent, model = this.choices.model, mode = this.choices.mode } = event;
    this.choices = { agent, model, mode };
    this.title = event.title ?? this.title;
  }
}
