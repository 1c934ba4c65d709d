import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { range } from '../lib/numbers.mjs';
import { FILE_COUNT, fileName, fileToken } from '../mock/markers.mjs';
import { SYSTEM_PATH } from './isolate.mjs';

const GIT_SETTINGS = ['user.name=bench', 'user.email=bench@example.invalid', 'gc.auto=0', 'maintenance.auto=false'];

/** About a kilobyte of source code under a first line. */
export const sourceText = (firstLine, seed) =>
  [firstLine, ...range(24).map((line) => `int value_${line} = compute(${seed}, ${line}); // filler`), ''].join('\n');

/** A throwaway home, and a git project for a subject to work in. */
export class Workspace {
  /** `extraFiles` are committed with the usual ones, and are an iterable of `[path in the project, text]`. */
  constructor(extraFiles = []) {
    this.root = mkdtempSync(path.join(tmpdir(), 'case-'));
    this.project = this.folder('project');
    this.env = {
      PATH: SYSTEM_PATH,
      LANG: 'C.UTF-8',
      SHELL: '/bin/bash',
      DO_NOT_TRACK: '1',
      HOME: this.folder('home'),
      TMPDIR: this.folder('tmp'),
      XDG_CONFIG_HOME: this.folder('home/.config'),
      XDG_DATA_HOME: this.folder('home/.local/share'),
      XDG_RUNTIME_DIR: this.folder('run'),
    };
    for (const index of range(FILE_COUNT)) this.write(`project/${fileName(index)}`, sourceText(fileToken(index), index));
    for (const [name, text] of extraFiles) this.write(`project/${name}`, text);
    this.#git('init');
    this.#git('add', '.');
    this.#git('commit', '--quiet', '--message', 'Fixture');
  }

  folder(relative) {
    const folder = path.join(this.root, relative);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  }

  /** Anything but a string is written as JSON. */
  write(relative, content) {
    const file = path.join(this.folder(path.dirname(relative)), path.basename(relative));
    writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  }

  read(relative) {
    return readFileSync(path.join(this.root, relative), 'utf8');
  }

  remove(relative = '.') {
    rmSync(path.join(this.root, relative), { recursive: true, force: true, maxRetries: 3 });
  }

  #git(...args) {
    const settings = GIT_SETTINGS.flatMap((setting) => ['-c', setting]);
    execFileSync('git', [...settings, ...args], { cwd: this.project, env: this.env, stdio: 'ignore' });
  }
}
