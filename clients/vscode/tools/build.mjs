// Bundles the extension and its pages into dist/, with the licences of the libraries in them.
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';

async function licencesOf(results) {
  const inputs = results.flatMap((result) => Object.keys(result.metafile.inputs));
  const folders = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  let text = '';
  for (const folder of [...folders].sort()) {
    for (const file of (await readdir(folder)).filter((name) => /^licen[cs]e/i.test(name))) {
      text += `== ${folder.replace(/^.*node_modules\//, '')} ==\n\n${await readFile(`${folder}/${file}`, 'utf8')}\n\n`;
    }
  }
  return text;
}

const common = { bundle: true, minify: true, metafile: true, outdir: 'dist', logLevel: 'warning' };
await rm('dist', { recursive: true, force: true });
const results = await Promise.all([
  build({
    ...common,
    entryPoints: { extension: 'src/extension/main.ts' },
    platform: 'node',
    target: 'node20',
    external: ['vscode'],
  }),
  build({
    ...common,
    entryPoints: { chat: 'src/page/chat.tsx', form: 'src/page/form.tsx', page: 'src/page/styles/page.css' },
    target: 'es2022',
    loader: { '.ttf': 'file' },
  }),
]);
await writeFile('dist/third-party-licences.txt', await licencesOf(results));
