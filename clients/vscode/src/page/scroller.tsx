import { useSignal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { Button } from './controls';
import { draft } from './draft';

const slackPx = 24;

/** Stays at the end as its content grows, until the user scrolls up or opens something to read it. */
export function Scroller({ children }: { children: ComponentChildren }) {
  const element = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  const lastTop = useRef(0);
  const isAway = useSignal(false);

  const toEnd = () => {
    follows.current = true;
    element.current?.scrollTo({ top: element.current.scrollHeight });
  };
  const measure = () => {
    if (!element.current?.clientHeight) return;
    const { scrollTop, scrollHeight, clientHeight } = element.current;
    const isAtEnd = scrollHeight - scrollTop - clientHeight < slackPx;
    if (isAtEnd || scrollTop < lastTop.current) follows.current = isAtEnd;
    lastTop.current = scrollTop;
    isAway.value = !follows.current;
  };

  useLayoutEffect(() => {
    const watcher = new ResizeObserver(() => {
      if (follows.current) toEnd();
      measure();
    });
    for (const each of [element.current, element.current?.firstElementChild]) if (each) watcher.observe(each);
    return () => watcher.disconnect();
  }, []);
  useEffect(() => draft.isSending.subscribe((isSending) => isSending && toEnd()), []);

  const holdOnOpening = (click: MouseEvent) => {
    if ((click.target as Element).closest('[aria-expanded=false]')) follows.current = false;
  };
  return (
    <main>
      <div
        ref={element}
        class="scroller"
        tabIndex={0}
        role="region"
        aria-label="Conversation"
        onScroll={measure}
        onClickCapture={holdOnOpening}
      >
        <div class="content">{children}</div>
      </div>
      {isAway.value && <Button kind="secondary" icon="arrow-down" title="Go to the end" onClick={toEnd} />}
    </main>
  );
}
