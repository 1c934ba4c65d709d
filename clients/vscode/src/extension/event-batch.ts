import { keptOutputCharacters } from '../shared/pages';
import type { EventOf, SessionEvent } from '../shared/wire';

type Piece = EventOf<'message.delta' | 'reasoning.delta' | 'tool.output'>;

/** Events that a page has yet to be sent. A session's pieces of one text are joined, so a slow page gets no backlog. */
export class EventBatch {
  private readonly events: SessionEvent[] = [];
  /** By session: its latest event, if that is a piece. */
  private readonly pieces = new Map<string, Piece>();

  get isEmpty(): boolean {
    return this.events.length === 0;
  }

  /** One string, since objects would be copied one by one into each of a webview's nested frames. */
  toJson(): string {
    return JSON.stringify(this.events);
  }

  add(event: SessionEvent): void {
    if (event.type !== 'message.delta' && event.type !== 'reasoning.delta' && event.type !== 'tool.output') {
      this.pieces.delete(event.sessionId);
      this.events.push(slim(event));
      return;
    }
    const last = this.pieces.get(event.sessionId);
    if (last && continues(last, event)) {
      last.text += event.text;
      if (last.type === 'tool.output') last.text = last.text.slice(-keptOutputCharacters);
    } else {
      this.pieces.set(event.sessionId, event);
      this.events.push(event);
    }
  }
}

/** Less the large parts that a page does not draw, or has from another event. */
function slim(event: SessionEvent): SessionEvent {
  switch (event.type) {
    case 'message.completed':
      return { ...event, modelText: undefined, toolCalls: undefined, providerData: undefined };
    case 'tool.finished':
      return { ...event, image: undefined };
    case 'turn.finished':
      return { ...event, result: { ...event.result, text: '', children: [] } };
    default:
      return event;
  }
}

function continues(last: Piece, next: Piece): boolean {
  if (next.type === 'tool.output') return last.type === next.type && last.toolCallId === next.toolCallId;
  return last.type === next.type && !next.restart;
}
