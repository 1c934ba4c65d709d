import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Calls, PageCall, ToPage } from '../shared/pages';
import { messageOf } from '../shared/words';
import { Part } from './part';

/** One of our pages in a webview. It runs our bundle and nothing else, and can load nothing from elsewhere. */
export class Page<Host extends Calls<Host>, News> extends Part {
  /** `onReady` is called each time that the page has loaded, which it does anew when its view is moved. */
  constructor(
    private readonly webview: vscode.Webview,
    extension: vscode.Uri,
    name: 'chat' | 'form',
    host: Host,
    onReady: () => unknown,
  ) {
    super();
    const dist = vscode.Uri.joinPath(extension, 'dist');
    const address = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, file)).toString();
    const calls = new Map<string, (argument: never) => unknown>(Object.entries({ ...host, ready: onReady }));
    this.own(webview.onDidReceiveMessage((call: PageCall) => this.serve(call, calls.get(call.name))));

    const nonce = randomUUID();
    const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; base-uri 'none'; form-action 'none'`;
    webview.options = { enableScripts: true, localResourceRoots: [dist] };
    webview.html = `<!doctype html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy}">
          <link rel="stylesheet" href="${address('page.css')}">
          <script defer nonce="${nonce}" src="${address(`${name}.js`)}"></script>
        </head>
        <body class="${name}-page"></body>
      </html>`;
  }

  tell(news: News): void {
    this.post({ news });
  }

  private async serve({ id, name, argument }: PageCall, work?: (argument: never) => unknown): Promise<void> {
    try {
      if (!work) throw new Error(`A page cannot call "${name}".`);
      this.post({ id, result: await work(argument as never) });
    } catch (error) {
      this.post({ id, error: messageOf(error) });
    }
  }

  private post(message: ToPage<News>): void {
    void this.webview.postMessage(message);
  }
}
