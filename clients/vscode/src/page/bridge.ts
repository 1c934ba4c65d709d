import type { Calls, PageCall, ToPage } from '../shared/pages';

const editor = acquireVsCodeApi();

/** A page's line to the extension. */
export class Bridge<Host extends Calls<Host>> {
  private readonly open = new Map<number, { resolve: (result: never) => void; reject: (error: Error) => void }>();
  private lastId = 0;

  /** Says that the page is ready to hear. */
  listen(hear: (news: never) => void): void {
    window.addEventListener('message', ({ data }: MessageEvent<ToPage<never>>) => {
      if ('news' in data) {
        hear(data.news);
        return;
      }
      const caller = this.open.get(data.id);
      this.open.delete(data.id);
      if (data.error === undefined) caller?.resolve(data.result as never);
      else caller?.reject(new Error(data.error));
    });
    editor.postMessage({ id: 0, name: 'ready', argument: undefined } satisfies PageCall);
  }

  call<Name extends keyof Host & string>(
    name: Name,
    argument: Parameters<Host[Name]>[0],
  ): Promise<Awaited<ReturnType<Host[Name]>>> {
    const id = ++this.lastId;
    editor.postMessage({ id, name, argument } satisfies PageCall);
    return new Promise((resolve, reject) => this.open.set(id, { resolve, reject }));
  }
}
