import type { Command } from 'commander';
import type { z } from 'zod';
import type { Config } from '../config/schema.js';
import { identifier, wholeNumber } from '../input/fields.js';
import { InputError, validate } from '../input/input-error.js';
import { messageStates, refuseSenselessFilter, type MessageFilter } from '../messages/filter.js';
import type { MessageAction } from '../messages/operator.js';
import { viewOf } from '../messages/view.js';
import { noteText } from '../retry/signature.js';
import type { Store } from '../store/store.js';
import { timeBound } from '../time/zoned-time.js';
import { MESSAGE_OPERATOR, STORE } from '../wiring/tokens.js';
import {
  commaList,
  currentActor,
  reportingCommand,
  withApp,
  withoutLog,
  withStore,
  type CommonOptions,
} from './context.js';
import { formatMessage, formatMessageAsJson, formatMessageList } from './message-text.js';
import { EXIT, formatTable, printReport } from './output.js';

const MAX_LISTED = 10_000;
const PAST_TENSE: Record<MessageAction, string> = {
  resend: 'resent',
  discard: 'discarded',
  release: 'released',
};

interface Options extends CommonOptions {
  from?: string;
  app?: string;
  topic?: string;
  instance?: string;
  calls?: boolean;
  state?: string[];
  since?: string;
  until?: string;
}

export function addMessageCommands(program: Command): void {
  const messages = program
    .command('messages')
    .description('look at messages and recorded calls, and act on them');
  selectingCommand(messages, 'list', 'list messages, newest first')
    .option('--limit <count>', 'list at most this many', '1000')
    .action(list);
  reportingCommand(messages, 'show', "tell one message's story, with its payload")
    .argument('<id>', "the sender's id for it")
    .option('--from <app>', 'needed if two apps sent that id')
    .option('--app <app>', 'needed if it went to several apps')
    .action(show);

  const acting = (action: MessageAction, description: string): Command =>
    selectingCommand(messages, action, description)
      .option('--note <text>', 'why, for the history')
      .option('--dry-run', 'report what would happen, and change nothing')
      .action((ids: string[], options: Options) => intervene(action, ids, options));
  acting('resend', 'deliver messages again, or re-push recorded calls');
  acting('discard', 'give messages up');
  acting('release', 'let any instance have the messages that are tied to one');
}

function selectingCommand(messages: Command, name: string, description: string): Command {
  return reportingCommand(messages, name, description)
    .argument('[ids...]', "the senders' ids; or select by the filter options")
    .option('--app <app>', 'addressed to this app')
    .option('--from <app>', 'sent by this app')
    .option('--topic <topic>', 'with this topic')
    .option('--calls', 'recorded calls only')
    .option('--instance <name>', 'tied to this instance')
    .option(
      '--state <states>',
      'waiting, in-flight, parked, confirmed or discarded, separated by commas',
      commaList,
    )
    .option('--since <time>', 'sent at or after: ISO 8601, YYYY-MM-DD[ HH:mm:ss] or epoch ms')
    .option('--until <time>', 'sent at or before; a bare day includes the whole day');
}

function list(ids: string[], options: Options & { limit: string }): Promise<void> {
  const limit = validate(wholeNumber(1, MAX_LISTED), options.limit, '--limit');
  return withStore(options, async (store, config) => {
    const found = await store.messageSearch.list(await readFilter(ids, options, store, config), limit + 1);
    const now = await store.now();
    const views = found.slice(0, limit).map((stored) => viewOf(stored, now));
    printReport(options, views, () => formatMessageList(views, config.timezone));
    if (found.length > limit)
      console.error(`These are the newest ${limit}. For more, raise --limit or give --until.`);
  });
}

function show(id: string, options: Options): Promise<void> {
  return withStore(options, async (store, config) => {
    const [stored, other] = await store.messageSearch.list(await readFilter([id], options, store, config), 2);
    if (!stored) throw new Error(`there is no message ${id}`);
    const { message } = stored;
    if (other && other.message.from !== message.from)
      throw new InputError(
        `${other.message.from} and ${message.from} both sent a message ${id}; give --from`,
      );
    if (other)
      throw new InputError(`message ${id} went to ${other.message.to} and to ${message.to}; give --app`);

    const story = {
      view: viewOf(stored, await store.now()),
      content: await store.messageSearch.contentOf(message),
      history: await store.history.of(message.deliveryId),
    };
    console.log(options.json ? formatMessageAsJson(story) : formatMessage(story, config.timezone));
  });
}

function intervene(
  action: MessageAction,
  ids: string[],
  options: Options & { note?: string; dryRun?: boolean },
): Promise<void> {
  const { dryRun = false } = options;
  const intervention = {
    actor: currentActor(),
    note: validate(noteText.optional(), options.note, '--note'),
    dryRun,
  };
  if (action === 'release' && ids.length === 0 && options.instance === undefined)
    throw new InputError('give message ids, or the --instance that is gone');
  return withApp(
    options,
    async (app) => {
      const filter = await readFilter(ids, options, app.get(STORE), app.config);
      if (Object.values(filter).every((value) => value === undefined))
        throw new InputError('give message ids, or a filter such as --app or --state');
      const report = await app.get(MESSAGE_OPERATOR).apply(action, filter, intervention);
      printReport(options, report, () => {
        const rows = report.refusals.map(({ id, to, refusal }) => [id, to ?? '', `refused: ${refusal}`]);
        return `${formatTable(rows)}\n${report.done} ${dryRun ? 'would be ' : ''}${PAST_TENSE[action]}, ${report.refused} refused`.trimStart();
      });
      if (report.leftOutCalls)
        console.error(
          'Recorded calls were left out. To re-push them, give their ids, their --topic or --calls.',
        );
      if (report.refused > 0) process.exitCode = EXIT.failed;
    },
    withoutLog,
  );
}

async function readFilter(
  ids: string[],
  options: Options,
  store: Store,
  config: Config,
): Promise<MessageFilter> {
  const read = <T>(name: keyof Options, schema: z.ZodType<T>): T | undefined =>
    validate(schema.optional(), options[name], `--${name}`);
  if (ids.length > MAX_LISTED) throw new InputError(`give at most ${MAX_LISTED} ids`);
  const filter: MessageFilter = {
    ids: ids.length > 0 ? ids : undefined,
    from: read('from', identifier),
    app: read('app', identifier),
    topic: read('topic', identifier),
    instance: read('instance', identifier),
    isCall: options.calls,
    states: read('state', messageStates),
    sentFrom: read('since', timeBound(config.timezone, 'start')),
    sentUntil: read('until', timeBound(config.timezone, 'end')),
  };
  await refuseSenselessFilter(filter, config, (named) => store.messageSearch.hasAny(named));
  return filter;
}
