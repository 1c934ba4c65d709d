import { signal } from '@preact/signals';
import type { Reply } from '../shared/wire';
import { Icon } from './controls';
import { draft } from './draft';
import { visible } from './format';
import { host } from './host';

type Offer = Reply<'prompt/complete'> & { before: string };

const icons = { agent: 'hubot', prompt: 'note', file: 'file' };

function textBeforeCursor(): string {
  const box = draft.box.current;
  return box?.value.slice(0, box.selectionStart) ?? '';
}

function startOf(offer: Offer): number {
  return offer.before.length - offer.typed.length;
}

/** An offer stays up while the next is on its way, but only within its word: else Enter would replace what follows. */
function stillFits(offer: Offer, before: string): boolean {
  return before.startsWith(offer.before.slice(0, startOf(offer) + 1)) && !/\s/.test(before.slice(offer.before.length));
}

/** What the daemon offers for the @agent, /prompt or #file that is being typed. */
class Completion {
  readonly offer = signal<Offer>();
  readonly chosen = signal(0);
  private isAsking = false;

  /** One request at a time. If more was typed meanwhile, the next one follows. */
  async update(): Promise<void> {
    const before = textBeforeCursor();
    if (this.offer.value && !stillFits(this.offer.value, before)) this.close();
    if (this.isAsking) return;
    this.isAsking = true;
    const reply = await host.call('complete', before).catch(() => undefined);
    this.isAsking = false;
    if (before !== textBeforeCursor()) return this.update();
    this.chosen.value = 0;
    this.offer.value =
      reply?.items.length && document.activeElement === draft.box.current ? { ...reply, before } : undefined;
  }

  close(): void {
    this.offer.value = undefined;
  }

  accept(index: number): void {
    const offer = this.offer.value;
    const item = offer?.items[index];
    const box = draft.box.current;
    this.close();
    if (!offer || !item || !box || !stillFits(offer, textBeforeCursor())) return;
    const isFolder = item.text.endsWith('/');
    box.setRangeText(isFolder ? item.text : `${item.text} `, startOf(offer), box.selectionStart, 'end');
    draft.text.value = box.value;
    if (isFolder) void this.update();
  }

  /** Whether the key was the list's. */
  press({ key, shiftKey }: KeyboardEvent): boolean {
    const count = this.offer.value?.items.length;
    if (!count || shiftKey) return false;
    if (key === 'ArrowDown' || key === 'ArrowUp') {
      this.chosen.value = (this.chosen.value + (key === 'ArrowDown' ? 1 : count - 1)) % count;
    } else if (key === 'Enter' || key === 'Tab') {
      this.accept(this.chosen.value);
    } else {
      if (['Escape', 'ArrowLeft', 'ArrowRight', 'Home', 'End'].includes(key)) this.close();
      return key === 'Escape';
    }
    return true;
  }
}

export const completion = new Completion();

export function CompletionList() {
  const items = completion.offer.value?.items;
  if (!items) return null;
  return (
    <ul id="completions" class="completions" role="listbox" onMouseDown={(press) => press.preventDefault()}>
      {items.map((item, index) => (
        <li
          key={item.text}
          id={`completion-${index}`}
          role="option"
          aria-selected={index === completion.chosen.value}
          ref={(row) => {
            if (index === completion.chosen.value) row?.scrollIntoView({ block: 'nearest' });
          }}
          onClick={() => completion.accept(index)}
        >
          <Icon name={icons[item.kind]} />
          <span class="line">
            {visible(item.text)} <span class="description">{item.description}</span>
          </span>
        </li>
      ))}
    </ul>
  );
}
