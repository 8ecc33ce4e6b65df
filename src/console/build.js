// Bundles the console into dist/console, with the licences of the libraries that the bundle contains.
import { copyFileSync, readFileSync } from 'node:fs';
import { build } from 'esbuild';

const licences = ['preact/LICENSE', 'uplot/LICENSE', 'jsonc-parser/LICENSE.md'].map(
  (name) => `${name}\n\n${readFileSync(`node_modules/${name}`, 'utf8')}`,
);

await build({
  entryPoints: ['src/console/main.tsx', 'src/console/main.css'],
  outdir: 'dist/console',
  bundle: true,
  minify: true,
  format: 'esm',
  mainFields: ['module', 'main'],
  target: 'es2022',
  banner: { js: `/*! Contains:\n\n${licences.join('\n')}*/` },
});
for (const name of ['index.html', 'icon.svg']) copyFileSync(`src/console/${name}`, `dist/console/${name}`);
