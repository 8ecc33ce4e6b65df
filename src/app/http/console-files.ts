import { readFile } from 'node:fs/promises';
import type { FastifyInstance } from 'fastify';
import { packageFile } from '../../lib/manifest.js';

const FOLDER = packageFile('dist/console/');
const FILES = {
  '/': ['index.html', 'text/html'],
  '/main.js': ['main.js', 'text/javascript'],
  '/main.css': ['main.css', 'text/css'],
  '/icon.svg': ['icon.svg', 'image/svg+xml'],
} as const;

/** They hold no data, so they need no token. */
export function addConsoleFiles(server: FastifyInstance): void {
  for (const [path, [name, type]] of Object.entries(FILES)) {
    server.get(path, async (_, reply) =>
      reply.type(`${type}; charset=utf-8`).send(await readFile(new URL(name, FOLDER))),
    );
  }
}
