// Bundles the console, and the entry points of the process and its threads. tsc has built the rest.
import { copyFileSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

/** Node takes longer to open their hundreds of files than a command takes to run. The other libraries stay outside. */
const INLINED = ['kysely', 'zod', 'iconv-lite', 'lossless-json'];

function licencesOf(...libraries) {
  const texts = libraries.map((name) => {
    const file = readdirSync(`node_modules/${name}`).find((entry) => entry.startsWith('LICENSE'));
    return `${name}\n\n${readFileSync(`node_modules/${name}/${file}`, 'utf8')}`;
  });
  return { js: `/*! May contain:\n\n${texts.join('\n')}*/` };
}

rmSync('dist/bin', { recursive: true, force: true });
await Promise.all([
  build({
    entryPoints: {
      budan: 'src/app/cli/main.ts',
      worker: 'src/app/worker/main.ts',
      'sqlite-thread': 'src/adapters/store/sqlite/thread.ts',
      'workbook-thread': 'src/adapters/sheets/workbook-thread.ts',
    },
    outdir: 'dist/bin',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    external: Object.keys(dependencies).filter((name) => !INLINED.includes(name)),
    banner: licencesOf(...INLINED),
  }),
  build({
    entryPoints: ['src/console/main.tsx', 'src/console/main.css'],
    outdir: 'dist/console',
    bundle: true,
    minify: true,
    format: 'esm',
    mainFields: ['module', 'main'],
    target: 'es2022',
    banner: licencesOf('preact', 'uplot', 'jsonc-parser'),
  }),
]);
for (const name of ['index.html', 'icon.svg']) copyFileSync(`src/console/${name}`, `dist/console/${name}`);
