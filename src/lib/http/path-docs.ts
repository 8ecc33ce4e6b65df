import type { z } from 'zod';

/** What the OpenAPI document says of a path. */
export interface PathDocs<Input = unknown, Output = unknown> {
  method: 'GET' | 'POST';
  /** With `{name}` for a parameter. */
  path: string;
  summary: string;
  /** The query of a GET, or the body of a POST. */
  input?: z.ZodType<Input>;
  /** An upload is the body, and its input is in the query. A download's handler writes it, and answers its name. */
  file?: 'upload' | 'download';
  /** If the handler checks its input itself. */
  documentedInput?: z.ZodType;
  output?: z.ZodType<Output>;
  needsNoToken?: true;
  /** By status, if not just 200. */
  answers?: Record<number, string>;
}

/** The answers of a path that stores something under the caller's own id. */
export const STORING = {
  200: 'Stored before',
  202: 'Stored',
  409: 'The id is taken by other content',
  422: 'Refused',
  503: 'Send it again',
};
