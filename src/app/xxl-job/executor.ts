import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Config } from '../../adapters/settings/schema.js';
import type { XxlJobSettings } from '../../adapters/settings/xxl-job-settings.js';
import { messageOf } from '../../lib/errors.js';
import { jsonReply, readJson, type InboundRequest } from '../../lib/http/inbound.js';
import { isSameSecret } from '../../lib/http/signatures.js';
import { numberAsText, oneOf, wholeNumber } from '../../lib/input/fields.js';
import { parseJson } from '../../lib/input/json.js';
import { validate } from '../../lib/input/validate.js';
import type { Logger } from '../../lib/logging/logger.js';
import { InputError, NotFoundError } from '../../lib/reasons/errors.js';
import { systemClock } from '../../lib/time/clock.js';
import { RepeatingTask } from '../../lib/time/repeating-task.js';
import { formatTime } from '../../lib/time/zoned-time.js';
import type { JobRunner } from '../../services/operations/job-runner.js';
import { createServer, Listener, send, toInbound } from '../http/server.js';
import { AdminClient, escapeHtml, type RunReference } from './admin-client.js';
import { Runs } from './runs.js';

const REGISTER_EVERY_MS = 30_000;
const MAX_BODY_BYTES = 1024 * 1024;
const FORGOTTEN_LOG = {
  lines: ["This log is no longer held. The run is listed on the console's Jobs page."],
  isEnd: true,
};

const id = z.preprocess(
  numberAsText,
  z.string('must be a whole number').regex(/^(0|[1-9]\d{0,18})$/, 'must be a whole number'),
);
const aboutJob = z.object({ jobId: id });
const aboutLog = z.object({ logId: id, fromLineNum: wholeNumber(0, Number.MAX_SAFE_INTEGER).default(1) });
const trigger = z.object({
  // Anything else is source code that the admin wants run here.
  glueType: z.literal('BEAN', 'must be BEAN, since budan runs only its own jobs'),
  jobId: id,
  logId: id,
  logDateTime: wholeNumber(0, Number.MAX_SAFE_INTEGER).default(0),
  executorHandler: z.string('must name a job'),
  executorParams: z.string('must be text').nullish(),
  executorBlockStrategy: oneOf('SERIAL_EXECUTION', 'DISCARD_LATER', 'COVER_EARLY').nullish(),
  executorTimeout: wholeNumber(0, 2_000_000).nullish(),
});

/** Offers each job to an XXL-JOB admin, as a handler of the same name. */
export class Executor {
  private readonly admin: AdminClient;
  private readonly runs: Runs;
  private readonly stopping = new AbortController();
  private readonly reports = new Set<Promise<void>>();
  private listener: Listener | undefined;
  private registering: RepeatingTask | undefined;

  constructor(
    private readonly settings: () => XxlJobSettings,
    config: () => Config,
    jobs: JobRunner,
    private readonly log: Logger,
  ) {
    this.admin = new AdminClient(settings, log);
    this.runs = new Runs(
      jobs,
      () => formatTime(Date.now(), config().timezone),
      (run, result) => {
        const report = this.admin
          .report(run, result, this.stopping.signal)
          .finally(() => this.reports.delete(report));
        this.reports.add(report);
      },
    );
  }

  get url(): string {
    return this.settings().url ?? this.listener?.url ?? '';
  }

  async start(): Promise<void> {
    this.listener = await Listener.open(this.createServer(), this.settings().listen);
    const onError = (error: unknown): void =>
      this.log.warn({ err: error }, 'could not register with XXL-JOB');
    this.registering = new RepeatingTask(
      systemClock,
      REGISTER_EVERY_MS,
      () => this.admin.register(this.url),
      onError,
    ).startAfter(0);
  }

  async stop(): Promise<void> {
    if (!this.listener) return;
    this.stopping.abort();
    const ending = this.runs.killAll('budan is stopping');
    await this.registering?.stop();
    await Promise.all([ending, this.admin.unregister(this.url), this.listener.close()]);
    await Promise.all(this.reports);
  }

  private createServer(): FastifyInstance {
    const server = createServer(this.log, MAX_BODY_BYTES);
    server.post<{ Params: { action: string } }>('/:action', (request, reply) =>
      send(reply, jsonReply(200, this.answer(request.params.action, toInbound(request)))),
    );
    return server;
  }

  /** The protocol's errors are in the body. */
  private answer(action: string, request: InboundRequest): object {
    const given = String(request.headers['xxl-job-access-token'] ?? '');
    if (!this.settings().accessToken.some((token) => isSameSecret(given, token)))
      return { code: 500, msg: 'the access token is missing or wrong' };
    try {
      const payload = this.handle(action, (schema) => validate(schema, readJson(request), 'the body'));
      // Admins up to 3.2 read `content`, and later ones `data`.
      return { code: 200, msg: null, content: payload, data: payload };
    } catch (error) {
      if (!(error instanceof InputError || error instanceof NotFoundError)) throw error;
      return { code: 500, msg: escapeHtml(messageOf(error)) };
    }
  }

  private handle(action: string, read: <Body>(schema: z.ZodType<Body>) => Body): object | null {
    switch (action) {
      case 'beat':
        return null;
      case 'idleBeat':
        if (this.runs.isBusy(read(aboutJob).jobId)) throw new InputError('the job is running or queued');
        return null;
      case 'run':
      case 'trigger':
        this.run(read(trigger), action);
        return null;
      case 'kill':
        this.runs.kill(read(aboutJob).jobId, 'the admin killed it');
        return null;
      case 'log':
        return this.readLog(read(aboutLog));
      default:
        throw new NotFoundError('an executor has no such action');
    }
  }

  private run(
    { jobId, logId, logDateTime, ...given }: z.output<typeof trigger>,
    startedBy: RunReference['startedBy'],
  ): void {
    const { executorHandler, executorParams, executorBlockStrategy, executorTimeout } = given;
    if (this.stopping.signal.aborted) throw new InputError('budan is stopping');
    this.runs.add({
      ...{ jobId, logId, logDateTime, startedBy },
      handler: executorHandler.trim(),
      parameters: executorParams?.trim() ? parseJson(executorParams.trim()) : {},
      blockStrategy: executorBlockStrategy ?? 'SERIAL_EXECUTION',
      timeoutMs: (executorTimeout ?? 0) * 1000,
    });
  }

  private readLog({ logId, fromLineNum }: z.output<typeof aboutLog>): object {
    const { lines, isEnd } = this.runs.logOf(logId) ?? FORGOTTEN_LOG;
    const logContent = lines
      .slice(Math.max(0, fromLineNum - 1))
      .map((line) => `${withoutTags(line)}\n`)
      .join('');
    return { fromLineNum, toLineNum: lines.length, logContent, isEnd };
  }
}

/** Admins escape a log only from 2.4.1 on. This is safe before, and shows no entities after. */
function withoutTags(line: string): string {
  return line.replaceAll('<', '＜').replaceAll('>', '＞');
}
