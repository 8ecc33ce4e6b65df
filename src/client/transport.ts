import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../lib/errors.js';
import { systemClock } from '../lib/time/clock.js';
import { BudanError } from './errors.js';
import { httpPost } from './http-post.js';
import { fromJson } from './json.js';

const ANSWER_WITHIN_MS = 10_000;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5000;

/** The service's HTTP API, as one app. */
export class Transport {
  private readonly url: string;

  constructor(
    url: string,
    private readonly token: string,
  ) {
    const parsed = URL.parse(url);
    if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username !== '' || parsed.password !== '')
      throw new BudanError(
        'url must be the http or https address of the service, with no user name or password',
      );
    if (typeof token !== 'string' || !/^[ -~]+$/.test(token))
      throw new BudanError("token must be the app's token, in printable ASCII with no line break");
    this.url = parsed.href.replace(/\/+$/, '');
  }

  async post<Answer>(path: string, body: string, waitMs = 0): Promise<Answer> {
    const headers = { authorization: `Bearer ${this.token}`, 'content-type': 'application/json' };
    const answering = httpPost(this.url + path, headers, body, waitMs + ANSWER_WITHIN_MS);
    const { status, text } = await answering.catch((error: unknown) => {
      throw new BudanError(`${this.url} did not answer: ${messageOf(error)}`);
    });
    const answer = readAnswer(text);
    if (status < 300 && answer) return answer as Answer;
    throw new BudanError(
      answer?.detail ?? `${this.url} answered HTTP ${status}, and not as budan does`,
      status,
    );
  }

  /** For a request that does no harm if it arrives twice. Tries until it is answered, or `forMs` have passed. */
  async insist<Answer>(path: string, body: string, forMs: number): Promise<Answer> {
    const endsAt = systemClock.monotonic() + forMs;
    for (let failures = 1; ; failures++) {
      try {
        return await this.post(path, body);
      } catch (error) {
        const { status = 503 } = error as BudanError;
        const leftMs = endsAt - systemClock.monotonic();
        if ((status < 500 && status !== 429) || leftMs <= 0) throw error;
        await sleep(Math.min(pauseAfter(failures), leftMs));
      }
    }
  }
}

/** Spread by chance, so that the apps do not all come back at once. */
export function pauseAfter(failures: number): number {
  return Math.min(FIRST_PAUSE_MS * 2 ** (failures - 1), LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
}

/** A proxy may answer in HTML. */
function readAnswer(text: string): { detail?: string } | undefined {
  try {
    return fromJson(text) as { detail?: string };
  } catch {
    return undefined;
  }
}
