import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';

export interface HttpAnswer {
  status: number;
  text: string;
}

/** Follows no redirect. `fetch` would take the app twice the processor time for each message. */
export function httpPost(
  url: string,
  headers: Record<string, string>,
  body: string,
  withinMs: number,
): Promise<HttpAnswer> {
  let timer: NodeJS.Timeout | undefined;
  return new Promise<HttpAnswer>((resolve, reject) => {
    const send = url.startsWith('https:') ? httpsRequest : httpRequest;
    const request = send(url, { method: 'POST', headers }, (response) => {
      let text = '';
      response
        .setEncoding('utf8')
        .on('data', (chunk: string) => (text += chunk))
        .on('end', () => resolve({ status: response.statusCode ?? 0, text }))
        .on('error', reject);
    });
    timer = setTimeout(() => request.destroy(new Error(`it timed out after ${withinMs} ms`)), withinMs);
    request.on('error', reject).end(body);
  }).finally(() => clearTimeout(timer));
}
