// One session as it is drawn. What can change is a signal, so that an event redraws only what it concerns.
import { signal } from '@preact/signals';
import { keptOutputCharacters } from '../shared/pages';
import type { EventOf, Result, SessionEvent, Usage } from '../shared/wire';

const longestActivity = 160;

/** Grows only at its end, without being copied. */
export class Log<Item> {
  readonly items: Item[] = [];
  readonly size = signal(0);

  add<Added extends Item>(item: Added): Added {
    this.size.value = this.items.push(item);
    return item;
  }
}

/** A model's message. It is the same entry while it streams and once it is whole. */
export class Answer {
  readonly type = 'answer';
  readonly text = signal('');
  readonly reasoning = signal('');
  readonly answeredBy = signal<string>();
}

export class Call {
  readonly type = 'call';
  readonly finished = signal<EventOf<'tool.finished'>>();
  readonly output = signal('');
  readonly child = signal<Session>();

  constructor(readonly started: EventOf<'tool.started'>) {}
}

/** The delegations of one step. */
export class Team extends Log<Call> {
  readonly type = 'team';
}

export type Entry =
  Answer | Call | Team | EventOf<'message.completed' | 'notice' | 'history.compacted' | 'turn.finished'>;

export class Session {
  readonly entries = new Log<Entry>();
  readonly queued = signal<readonly EventOf<'message.queued'>[]>([]);
  readonly todos = signal<EventOf<'todo.updated'>['items']>([]);
  /** The latest turn, and its Result once it has ended. */
  readonly turn = signal<EventOf<'turn.started'>>();
  readonly result = signal<Result>();
  readonly usage = signal<Usage>();
  readonly activity = signal('');
  /** Whether it, or a session below it, has changed a file. */
  readonly hasChanges = signal(false);
  /** Those that are under way. */
  readonly calls = new Map<string, Call>();

  private answer?: Answer;
  private team?: Team;

  constructor(
    readonly started: EventOf<'session.started'>,
    readonly parent?: Session,
  ) {}

  get id(): string {
    return this.started.sessionId;
  }

  get isRunning(): boolean {
    return this.turn.value !== undefined && this.result.value === undefined;
  }

  /** Itself and its ancestors. */
  get lineage(): Session[] {
    return [this, ...(this.parent?.lineage ?? [])];
  }

  apply(event: SessionEvent): void {
    switch (event.type) {
      case 'turn.started':
        this.begin(event);
        break;
      case 'turn.finished':
        this.end(event);
        break;
      case 'message.delta':
      case 'reasoning.delta':
        this.stream(event);
        break;
      case 'message.completed':
        this.complete(event);
        break;
      case 'tool.started':
        this.startCall(event);
        break;
      case 'tool.output':
        this.print(event);
        break;
      case 'tool.finished':
        this.finishCall(event);
        break;
      case 'notice':
      case 'history.compacted':
        this.entries.add(event);
        break;
      case 'message.queued':
        this.queued.value = [...this.queued.value, event];
        break;
      case 'request.waiting':
        this.activity.value = { queued: 'Queued', throttled: 'Waiting out a rate limit', sending: '' }[event.state];
        break;
      case 'usage':
        this.spend(event.request);
        break;
      case 'todo.updated':
        this.todos.value = event.items;
    }
  }

  private begin(event: EventOf<'turn.started'>): void {
    this.turn.value = event;
    this.result.value = this.usage.value = undefined;
    this.activity.value = '';
    const call = this.parent?.calls.get(event.toolCallId ?? '');
    if (call) call.child.value = this;
  }

  private end(event: EventOf<'turn.finished'>): void {
    this.answer = this.team = undefined;
    this.calls.clear();
    this.result.value = event.result;
    this.usage.value = event.result.totalUsage;
    if (event.result.changedFiles.length > 0) this.noteChanges();
    this.entries.add(event);
  }

  private stream(delta: EventOf<'message.delta' | 'reasoning.delta'>): void {
    if (!this.answer && !delta.text) return;
    this.answer ??= this.entries.add(new Answer());
    const part = delta.type === 'message.delta' ? this.answer.text : this.answer.reasoning;
    part.value = delta.restart ? delta.text : part.value + delta.text;
    this.activity.value = delta.type === 'message.delta' ? lastLineOf(part.value) : 'Thinking';
  }

  private complete(message: EventOf<'message.completed'>): void {
    this.team = undefined;
    this.activity.value = '';
    if (message.role !== 'assistant') {
      if (this.queued.value.length > 0) this.queued.value = this.queued.value.slice(1);
      // A background subagent's result is in its card already.
      if (message.fromTurnId === undefined) this.entries.add(message);
    } else if (this.answer || message.text || message.reasoning) {
      const answer = this.answer ?? this.entries.add(new Answer());
      answer.text.value = message.text;
      answer.reasoning.value = message.reasoning ?? '';
      answer.answeredBy.value = message.answeredBy;
      this.answer = undefined;
    }
  }

  private startCall(event: EventOf<'tool.started'>): void {
    const call = new Call(event);
    this.calls.set(event.toolCallId, call);
    this.describeCalls();
    if (event.kind === 'delegate') (this.team ??= this.entries.add(new Team())).add(call);
    else this.entries.add(call);
  }

  private print({ toolCallId, text }: EventOf<'tool.output'>): void {
    const call = this.calls.get(toolCallId);
    if (call) call.output.value = (call.output.value + text).slice(-keptOutputCharacters);
  }

  private finishCall(event: EventOf<'tool.finished'>): void {
    const call = this.calls.get(event.toolCallId);
    if (!call) return;
    call.finished.value = event;
    call.output.value = event.output;
    this.calls.delete(event.toolCallId);
    this.describeCalls();
    if (event.changedFile !== undefined) this.noteChanges();
  }

  private describeCalls(): void {
    const [first] = this.calls.values();
    const more = this.calls.size > 1 ? `, and ${this.calls.size - 1} more` : '';
    this.activity.value = first ? first.started.title + more : '';
  }

  /** A running total with its descendants', until the Result gives the daemon's own. */
  private spend(more: Usage): void {
    for (const { usage } of this.lineage.filter((session) => session.isRunning)) {
      usage.value = usage.value ? sum(usage.value, more) : more;
    }
  }

  private noteChanges(): void {
    for (const session of this.lineage) session.hasChanges.value = true;
  }
}

function sum(a: Usage, b: Usage): Usage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    cachedTokens: a.cachedTokens + b.cachedTokens,
    costUsd: a.costUsd === undefined || b.costUsd === undefined ? undefined : a.costUsd + b.costUsd,
  };
}

/** Its start, which stands still while the line grows. */
function lastLineOf(text: string): string {
  const written = text.trimEnd();
  const start = written.lastIndexOf('\n') + 1;
  return written.slice(start, start + longestActivity);
}
