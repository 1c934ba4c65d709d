import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { Part } from './part';

/** Read-only documents, each kept until the editor closes it. */
export class Texts extends Part {
  private readonly texts = new Map<string, string>();

  constructor(readonly scheme: string) {
    super();
    const provideTextDocumentContent = (uri: vscode.Uri) => this.texts.get(uri.toString());
    this.own(vscode.workspace.registerTextDocumentContentProvider(scheme, { provideTextDocumentContent }));
    this.own(vscode.workspace.onDidCloseTextDocument((document) => this.texts.delete(document.uri.toString())));
  }

  /** The path gives the document its name and language. The tag comes back as the address's query. */
  add(path: string, text: string, tag = ''): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: this.scheme, path, query: tag, fragment: randomUUID() });
    this.texts.set(uri.toString(), text);
    return uri;
  }
}
