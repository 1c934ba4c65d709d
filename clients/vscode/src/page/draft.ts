import { batch, effect, signal } from '@preact/signals';
import { createRef } from 'preact';
import type { Attachment, Handoff } from '../shared/wire';
import { attempt, host, problem } from './host';
import type { Session } from './session';

const largestAttachment = 5 << 20;
/** The draft is saved at every key. */
const largestSaved = 64 << 10;

function sizeOf({ text, image }: Attachment): number {
  return (text ?? image?.data ?? '').length;
}

/** What the user is writing. It outlives a reload, and is cleared only once the daemon has stored it. */
class Draft {
  readonly box = createRef<HTMLTextAreaElement>();
  readonly text = signal('');
  readonly attachments = signal<readonly Attachment[]>([]);
  /** A subagent, in place of the root. */
  readonly addressee = signal<Session>();
  readonly isSending = signal(false);

  /** Takes up what was saved, and saves from then on. */
  async restore(): Promise<void> {
    const saved = await host.call('savedDraft', undefined);
    this.text.value ||= saved?.text ?? '';
    this.attachments.value = [...(saved?.attachments ?? []), ...this.attachments.value];
    effect(() => {
      const attachments = this.attachments.value.filter((attachment) => sizeOf(attachment) <= largestSaved);
      void host.call('saveDraft', { text: this.text.value, attachments });
    });
  }

  get isEmpty(): boolean {
    return !this.text.value.trim() && this.attachments.value.length === 0;
  }

  focus(): void {
    this.box.current?.focus();
  }

  address(session: Session | undefined): void {
    this.addressee.value = session;
    this.focus();
  }

  attach(attachment: Attachment): void {
    if (sizeOf(attachment) > largestAttachment) {
      problem.value = `${attachment.path} is too large. An attachment may have 5 MiB.`;
      return;
    }
    this.attachments.value = [...this.attachments.value.filter(({ path }) => path !== attachment.path), attachment];
    this.focus();
  }

  detach(attachment: Attachment): void {
    this.attachments.value = this.attachments.value.filter((each) => each !== attachment);
    this.focus();
  }

  /** A mention counts at the start of a line. The first takes what has been written; a later one begins a line. */
  mention(agent: string): void {
    const text = this.text.value;
    this.text.value = /^@/m.test(text) ? `${text.trimEnd()}\n@${agent} ` : `@${agent} ${text}`;
    this.focus();
  }

  async handOff(handoff: Handoff): Promise<void> {
    if (!(await attempt('handOff', handoff))) return;
    if (handoff.send) await attempt('send', { prompt: handoff.prompt, attachments: [] });
    else this.text.value = [handoff.prompt, this.text.value].filter(Boolean).join('\n');
    this.address(undefined);
  }

  async send(): Promise<void> {
    if (this.isEmpty || this.isSending.value) return;
    const prompt = this.text.value;
    const attachments = [...this.attachments.value];
    this.isSending.value = true;
    const isStored = await attempt('send', { prompt, attachments, sessionId: this.addressee.value?.id });
    batch(() => {
      this.isSending.value = false;
      if (!isStored) return;
      if (this.text.value.startsWith(prompt)) this.text.value = this.text.value.slice(prompt.length);
      this.attachments.value = this.attachments.value.filter((attachment) => !attachments.includes(attachment));
      this.addressee.value = undefined;
    });
  }
}

export const draft = new Draft();
