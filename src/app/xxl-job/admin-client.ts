import { setTimeout as sleep } from 'node:timers/promises';
import { LosslessNumber, stringify } from 'lossless-json';
import { z } from 'zod';
import { send, unexplained, type NoResponse, type Response } from '../../adapters/http-client/outbound.js';
import type { XxlJobSettings } from '../../adapters/settings/xxl-job-settings.js';
import { JSON_HEADERS } from '../../lib/http/inbound.js';
import { parseJsonOrUndefined } from '../../lib/input/json.js';
import type { Logger } from '../../lib/logging/logger.js';
import { newTraceparent, traceIdFrom } from '../../lib/logging/trace.js';

const TIMEOUT_MS = 3000;
const MAX_MESSAGE_LENGTH = 15_000;
const WRONG_PATH =
  'check adminUrl, which ends in /xxl-job-admin up to version 3.4.0 and has no path after it';
/** About ten minutes in all, after which the admin gives a run up by itself. */
const CALLBACK_PAUSES_MS = [500, 2000, 10_000, ...Array<number>(20).fill(30_000)];

const taken = z.object({ code: z.literal(200) });

/** Which run a result is for, and how its admin wants to hear of it. */
export interface RunReference {
  jobId: string;
  /** 64 bits, so kept as digits. */
  logId: string;
  logDateTime: number;
  /** An admin from 3.5 on starts a run by `trigger`, and an older one by `run`. */
  startedBy: 'run' | 'trigger';
}

export interface RunResult {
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
  async report(
    { jobId, logId, logDateTime, startedBy }: RunReference,
    { code, message }: RunResult,
    stopping: AbortSignal,
  ): Promise<void> {
    const handleMsg = escapeHtml(message).slice(0, MAX_MESSAGE_LENGTH).toWellFormed();
    // Admins up to 3.2 read the misspelt name.
    const callbackList = [
      {
        logId: new LosslessNumber(logId),
        logDateTim: logDateTime,
        logDateTime,
        handleCode: code,
        handleMsg,
        jobId: new LosslessNumber(jobId),
      },
    ];
    const body = startedBy === 'trigger' ? { callbackList } : callbackList;
    for (const pauseMs of CALLBACK_PAUSES_MS) {
      const isLastTry = stopping.aborted;
      if ((await this.post('callback', body)) || isLastTry) return;
      await sleep(pauseMs, undefined, { signal: stopping }).catch(() => undefined);
    }
  }

  private registration(url: string): object {
    return { registryGroup: 'EXECUTOR', registryKey: this.settings().appName, registryValue: `${url}/` };
  }

  /** The admins share one database, so the first that takes it is enough. Each knows only one of our tokens. */
  private async post(action: string, document: object): Promise<boolean> {
    const { adminUrl, accessToken } = this.settings();
    for (const url of adminUrl) {
      let cause = '';
      for (const token of accessToken) {
        const response = await this.request(`${url}/api/${action}`, token, document);
        if (response.status !== 'answered') {
          cause = response.message;
          break;
        }
        if (taken.safeParse(parseJsonOrUndefined(response.text)).success) return true;
        cause = causeOf(response);
      }
      this.log.warn({ url, cause: cause.slice(0, 500) }, `the XXL-JOB admin did not take the ${action}`);
    }
    return false;
  }

  private request(url: string, token: string, document: object): Promise<Response | NoResponse> {
    const { appName, proxy } = this.settings();
    const headers = { ...JSON_HEADERS, 'xxl-job-access-token': token, 'xxl-job-appname': encodeURI(appName) };
    return send(
      { method: 'POST', url, headers, body: stringify(document) },
      { deadlineAt: Date.now() + TIMEOUT_MS, traceparent: newTraceparent(traceIdFrom(undefined)), proxy },
    );
  }
}

function causeOf(response: Response): string {
  const { message } = unexplained(response);
  // The admin sends whoever asks for a page that it lacks to its login.
  const isWrongPath = [302, 404].includes(response.httpStatus);
  return isWrongPath ? `${WRONG_PATH}: ${message}` : message;
}

/** The admin puts results into its pages as they come. */
export function escapeHtml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
