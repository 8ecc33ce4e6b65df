import { createWriteStream } from 'node:fs';
import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { MAX_FILE_BYTES } from '../../adapters/sheets/archives.js';
import { InputError } from '../../lib/reasons/errors.js';

/** Lends a path for the time of `use`. A file that is being sent by then stays readable. */
export async function withScratchFile<Result>(use: (path: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'budan-file-'));
  try {
    return await use(join(folder, 'file'));
  } finally {
    await rm(folder, { recursive: true });
  }
}

export async function receiveFile({ raw, headers }: FastifyRequest, path: string): Promise<void> {
  if (Number(headers['content-length']) > MAX_FILE_BYTES) throw new InputError({ code: 'file-too-large' });
  async function* bounded(): AsyncIterable<Buffer> {
    let bytes = 0;
    for await (const chunk of raw as AsyncIterable<Buffer>) {
      if ((bytes += chunk.length) > MAX_FILE_BYTES) throw new InputError({ code: 'file-too-large' });
      yield chunk;
    }
  }
  await pipeline(bounded, createWriteStream(path));
}

export async function sendFile(reply: FastifyReply, path: string, name: string): Promise<void> {
  const type = name.endsWith('.csv')
    ? 'text/csv; charset=utf-8'
    : 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet';
  void reply
    .type(type)
    .header('content-disposition', `attachment; filename="${name}"`)
    .send((await open(path)).createReadStream());
}
