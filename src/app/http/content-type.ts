import type { FastifyInstance } from 'fastify';

const BARE = /^[\w.+-]+\/[\w.+-]+$/;
const MEDIA_TYPE = /[\w.+-]{1,64}\/[\w.+-]{1,128}/;
const PARAMETER = /[\w-]{1,32}=(?:"[ !#-[\]-~]{0,256}"|[\w.+'-]{1,256})/g;

/** Fastify answers 415 to a Content-Type that breaks the grammar, and a platform cannot be made to mend its own. */
export function mendContentTypes(server: FastifyInstance): void {
  server.addHook('onRequest', ({ raw: { headers } }, _, done) => {
    const given = headers['content-type'];
    if (given !== undefined && !BARE.test(given)) {
      const mediaType = MEDIA_TYPE.exec(given)?.[0] ?? 'application/octet-stream';
      headers['content-type'] = [mediaType, ...(given.match(PARAMETER) ?? [])].join('; ');
    }
    done();
  });
}
