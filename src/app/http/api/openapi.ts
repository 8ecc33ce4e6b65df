import { z } from 'zod';
import { reason } from '../../../domain/views/fields.js';
import type { PathDocs } from '../../../lib/http/path-docs.js';
import { VERSION } from '../../../lib/manifest.js';

const ANY_FILE = { 'application/octet-stream': {} };
const PROBLEM = {
  'application/problem+json': {
    schema: jsonSchema(
      z.object({ title: z.string(), status: z.int(), detail: z.string(), detailCode: reason.optional() }),
    ),
  },
};

/** OpenAPI 3.1 for both ports, from the schemas that check the requests. */
export function openApiDocument(adminPaths: PathDocs[], publicPaths: PathDocs[], publicUrl: string): object {
  const paths: Record<string, Record<string, object>> = {};
  const add = (docs: PathDocs, more: object): void => {
    (paths[docs.path] ??= {})[docs.method.toLowerCase()] = { ...operationOf(docs), ...more };
  };
  for (const docs of adminPaths) add(docs, { tags: ['admin'] });
  for (const docs of publicPaths)
    add(docs, {
      tags: ['public'],
      servers: [{ url: publicUrl }],
      ...(docs.needsNoToken && { security: [] }),
    });
  return {
    openapi: '3.1.0',
    info: { title: 'budan', version: VERSION },
    servers: [{ url: '/' }],
    security: [{ token: [] }],
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    paths,
  };
}

function operationOf(docs: PathDocs): object {
  const { method, path, summary, file, input, documentedInput = input, output } = docs;
  const request = documentedInput && jsonSchema(documentedInput, 'input');
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  const inQuery = Object.entries((method === 'GET' || file ? request?.properties : undefined) ?? {}).map(
    ([name, schema]) => ({
      name,
      in: 'query',
      required: request?.required?.includes(name) ?? false,
      schema,
    }),
  );
  const success =
    file === 'download' ? ANY_FILE : output && { 'application/json': { schema: jsonSchema(output) } };
  const responses = Object.entries(docs.answers ?? { 200: 'Done' }).map(
    ([status, description]) =>
      [status, { description, content: Number(status) < 300 ? success : PROBLEM }] as const,
  );
  return {
    operationId: `${method.toLowerCase()}${path.replace(/\W+(\w?)/g, (_, letter: string) => letter.toUpperCase())}`,
    summary,
    parameters: [...inPath, ...inQuery],
    requestBody:
      method === 'POST'
        ? { content: file ? ANY_FILE : { 'application/json': { schema: request } } }
        : undefined,
    responses: { ...Object.fromEntries(responses), default: { description: 'An error', content: PROBLEM } },
  };
}

function jsonSchema(schema: z.ZodType, io: 'input' | 'output' = 'output'): z.core.JSONSchema.BaseSchema {
  return { ...z.toJSONSchema(schema, { io, unrepresentable: 'any' }), $schema: undefined };
}
