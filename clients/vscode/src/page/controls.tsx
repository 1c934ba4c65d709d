import { useSignal } from '@preact/signals';
import type { ComponentChildren } from 'preact';

export function Icon({ name, label }: { name: string; label?: string }) {
  const spin = name === 'loading' ? ' codicon-modifier-spin' : '';
  return <span class={`codicon codicon-${name}${spin}`} role="img" aria-label={label} aria-hidden={!label} />;
}

interface ButtonProps {
  onClick: () => void;
  kind?: 'primary' | 'secondary' | 'quiet' | 'link';
  icon?: string;
  /** Its tooltip, and its name if it shows no text. */
  title?: string;
  disabled?: boolean;
  children?: ComponentChildren;
}

export function Button({ onClick, kind = 'quiet', icon, title, disabled, children }: ButtonProps) {
  const label = children ? undefined : title;
  return (
    <button type="button" class={kind} title={title} aria-label={label} disabled={disabled} onClick={onClick}>
      {icon && <Icon name={icon} />}
      {children && <span class="label">{children}</span>}
    </button>
  );
}

interface FoldProps {
  class: string;
  head: ComponentChildren;
  /** Until the user has opened or closed it. */
  startsOpen?: boolean;
  /** Called only while it is open. */
  children: () => ComponentChildren;
}

export function Fold({ class: name, head, startsOpen = false, children }: FoldProps) {
  const chosen = useSignal<boolean>();
  const isOpen = chosen.value ?? startsOpen;
  return (
    <div class={`fold ${name}`}>
      <button type="button" class="head" aria-expanded={isOpen} onClick={() => (chosen.value = !isOpen)}>
        {head}
        <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} />
      </button>
      {isOpen && <div class="body">{children()}</div>}
    </div>
  );
}

/** Whether a key is plain Enter, and not the one that confirms an input method's candidate. */
export function isSubmit(key: KeyboardEvent): boolean {
  return key.key === 'Enter' && !key.shiftKey && !isComposing(key);
}

export function isComposing(key: KeyboardEvent): boolean {
  // Safari, and some input methods, end the composition first. Then only this code tells.
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  return key.isComposing || key.keyCode === 229;
}
