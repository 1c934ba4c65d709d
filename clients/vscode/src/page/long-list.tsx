import { useSignal } from '@preact/signals';
import type { ComponentType } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Log } from './session';

const blockSize = 12;

interface ListProps<Item> {
  log: Log<Item>;
  Row: ComponentType<{ item: Item }>;
}

/** Draws a block of rows only once it comes near the screen. The browser then skips those that have left it. */
export function LongList<Item>({ log, Row }: ListProps<Item>) {
  const size = log.size.value;
  const blocks = [];
  for (let start = 0; start < size; start += blockSize) {
    const end = Math.min(start + blockSize, size);
    const isLast = size - start < 2 * blockSize;
    blocks.push(<Block key={start} log={log} Row={Row} start={start} end={end} isLast={isLast} />);
  }
  return <>{blocks}</>;
}

function Block<Item>({
  log,
  Row,
  start,
  end,
  isLast,
}: ListProps<Item> & { start: number; end: number; isLast: boolean }) {
  const element = useRef<HTMLDivElement>(null);
  const isWanted = useSignal(isLast);
  useEffect(() => {
    if (isWanted.value || !element.current) return;
    const watcher = new IntersectionObserver(
      (sightings) => {
        if (!sightings.some((sighting) => sighting.isIntersecting)) return;
        isWanted.value = true;
        watcher.disconnect();
      },
      { root: element.current.closest('.scroller'), rootMargin: '100% 0px' },
    );
    watcher.observe(element.current);
    return () => watcher.disconnect();
  }, []);

  return (
    <div ref={element} class={!isWanted.value ? 'block undrawn' : isLast ? 'block' : 'block earlier'}>
      {isWanted.value && log.items.slice(start, end).map((item, index) => <Row key={index} item={item} />)}
    </div>
  );
}
