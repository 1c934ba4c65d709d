import type { SessionEvent } from '../shared/wire';
import { type Daemon, isNotFound, isRefusal } from './daemon';
import { showError } from './editor';
import { FollowedTree } from './followed-tree';
import type { Memory } from './memory';
import { Part } from './part';

const afterLagMs = 200;

/**
 * The tree that the chat shows, and those that were left while at work, whose approvals must still be heard.
 * Each goes on from its last seq after a lost connection, and is opened again after a reload.
 */
export class Subscriptions extends Part {
  private readonly switched = this.emitter();
  private readonly changed = this.emitter();
  private readonly event = this.emitter<SessionEvent>();
  /** The shown tree is another, or none, or is read again from its start. */
  readonly onDidSwitch = this.switched.event;
  /** A tree has been added or dropped, or has a new stored event after its replay. */
  readonly onDidChange = this.changed.event;
  readonly onShownEvent = this.event.event;

  shown?: FollowedTree;
  readonly trees = new Map<string, FollowedTree>();

  constructor(
    private readonly daemon: Daemon,
    private readonly memory: Memory,
  ) {
    super();
    const { followed = [], shown = '' } = memory.kept;
    for (const id of followed) this.trees.set(id, new FollowedTree(id));
    this.shown = this.trees.get(shown);

    this.own(daemon.onEvent((event) => this.receive(event)));
    this.own(daemon.onDidConnect(() => this.trees.forEach((tree) => void this.subscribe(tree))));
    this.own(daemon.onLagged((id) => setTimeout(() => void this.subscribe(this.trees.get(id)), afterLagMs)));
  }

  /** Reads it from its start, even if it is shown already. */
  show(id: string | undefined): void {
    const left = this.shown;
    this.shown = id === undefined ? undefined : new FollowedTree(id);
    if (this.shown) this.trees.set(this.shown.id, this.shown);
    if (left) this.advanced(left);
    this.switched.fire();
    this.save();
    void this.subscribe(this.shown);
  }

  private drop(id: string): void {
    if (!this.trees.delete(id)) return;
    // If this fails, the subscription has ended with its connection or its session.
    this.daemon.call('session/unsubscribe', { sessionId: id }).catch(() => undefined);
    if (this.shown?.id === id) this.show(undefined);
    else this.save();
  }

  private async subscribe(tree: FollowedTree | undefined): Promise<void> {
    if (!tree) return;
    tree.replayEnd = Infinity;
    try {
      const reply = await this.daemon.call('session/subscribe', { sessionId: tree.id, afterSeq: tree.lastSeq });
      tree.replayEnd = reply.lastSeq;
      this.advanced(tree);
    } catch (error) {
      if (!isRefusal(error)) return; // The next connection tries again.
      if (!isNotFound(error)) showError(error); // Else it has been deleted.
      this.drop(tree.id);
    }
  }

  private receive(event: SessionEvent): void {
    for (const tree of this.trees.values()) {
      if (!tree.take(event)) continue;
      if (tree === this.shown) this.event.fire(event);
      if (event.seq !== undefined) this.advanced(tree);
      return;
    }
  }

  private advanced(tree: FollowedTree): void {
    if (!tree.caughtUp || this.trees.get(tree.id) !== tree) return;
    if (tree !== this.shown && tree.working.size === 0) this.drop(tree.id);
    else this.changed.fire();
  }

  private save(): void {
    this.memory.keep({ shown: this.shown?.id, followed: [...this.trees.keys()] });
    this.changed.fire();
  }
}
