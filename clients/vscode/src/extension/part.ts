import * as vscode from 'vscode';

/** A piece of the extension. What it has taken on ends with it. */
export abstract class Part implements vscode.Disposable {
  private readonly owned: vscode.Disposable[] = [];

  protected own<T extends vscode.Disposable>(thing: T): T {
    this.owned.push(thing);
    return thing;
  }

  protected emitter<T = void>(): vscode.EventEmitter<T> {
    return this.own(new vscode.EventEmitter<T>());
  }

  dispose(): void {
    for (const thing of this.owned.splice(0).reverse()) thing.dispose();
  }
}

/** Runs the work once, a moment after the first of any number of requests. */
export class Soon implements vscode.Disposable {
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly delayMs: number,
    private readonly work: () => unknown,
  ) {}

  readonly request = (): void => {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.work();
    }, this.delayMs);
  };

  dispose(): void {
    clearTimeout(this.timer);
  }
}
