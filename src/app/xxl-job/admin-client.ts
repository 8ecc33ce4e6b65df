import { setTimeout as sleep } from 'node:timers/promises';
import { LosslessNumber, stringify } from 'lossless-json';
import { send, unexplained } from '../../adapters/http-client/outbound.js';
import type { XxlJobSettings } from '../../adapters/settings/xxl-job-settings.js';
import { JSON_HEADERS } from '../../lib/http/inbound.js';
import { parseJsonOrUndefined } from '../../lib/input/json.js';
import type { Logger } from '../../lib/logging/logger.js';
import { newTraceparent, traceIdFrom } from '../../lib/logging/trace.js';

const TIMEOUT_MS = 3000;
const MAX_MESSAGE_LENGTH = 15_000;
/** About ten minutes in all, after which the admin gives a run up by itself. */
const CALLBACK_PAUSES_MS = [500, 2000, 10_000, ...Array<number>(20).fill(30_000)];

export interface RunResult {
  /** 64 bits, so kept as digits. */
  logId: string;
  logDateTime: number;
  /** 200 done, 500 failed, 502 timed out. */
  code: 200 | 500 | 502;
  message: string;
}

/** What an executor tells the XXL-JOB admin. */
export class AdminClient {
  constructor(
    private readonly settings: () => XxlJobSettings,
    private readonly log: Logger,
  ) {}

  async register(url: string): Promise<void> {
    await this.post('registry', this.registration(url));
  }

  async unregister(url: string): Promise<void> {
    await this.post('registryRemove', this.registration(url));
  }

  /** After `stopping`, it is tried once more. */
  async report({ logId, logDateTime, code, message }: RunResult, stopping: AbortSignal): Promise<void> {
    const handleMsg = escapeHtml(message).slice(0, MAX_MESSAGE_LENGTH).toWellFormed();
    // Admins up to 3.2 read the misspelt name.
    const body = [
      { logId: new LosslessNumber(logId), logDateTim: logDateTime, logDateTime, handleCode: code, handleMsg },
    ];
    for (const pauseMs of CALLBACK_PAUSES_MS) {
      const isLastTry = stopping.aborted;
      if ((await this.post('callback', body)) || isLastTry) return;
      await sleep(pauseMs, undefined, { signal: stopping }).catch(() => undefined);
    }
  }

  private registration(url: string): object {
    return { registryGroup: 'EXECUTOR', registryKey: this.settings().appName, registryValue: `${url}/` };
  }

  /** The admins share one database, so the first that takes it is enough. */
  private async post(action: string, document: object): Promise<boolean> {
    const { adminUrl, accessToken } = this.settings();
    const request = {
      method: 'POST',
      headers: { ...JSON_HEADERS, 'xxl-job-access-token': accessToken },
      body: stringify(document),
    } as const;
    for (const url of adminUrl) {
      const call = {
        deadlineAt: Date.now() + TIMEOUT_MS,
        traceparent: newTraceparent(traceIdFrom(undefined)),
      };
      const response = await send({ ...request, url: `${url}/api/${action}` }, call);
      const isAnswered = response.status === 'answered';
      if (
        isAnswered &&
        (parseJsonOrUndefined(response.text) as { code?: unknown } | null | undefined)?.code === 200
      )
        return true;
      const { message } = isAnswered ? unexplained(response) : response;
      this.log.warn({ url, cause: message.slice(0, 500) }, `the XXL-JOB admin did not take the ${action}`);
    }
    return false;
  }
}

/** The admin puts results and logs into its pages as they come. */
export function escapeHtml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
