import type { Command } from 'commander';
import type { Config } from '../config/schema.js';
import { validate } from '../input/input-error.js';
import type { MessageAction } from '../messages/filter.js';
import {
  actOnMessages,
  listMessages,
  messageQuery,
  showMessage,
  type MessageQuery,
} from '../operations/messages.js';
import { noteText } from '../retry/signature.js';
import { MESSAGE_OPERATOR, STORE } from '../wiring/tokens.js';
import {
  collect,
  currentActor,
  printList,
  readOptions,
  reportingCommand,
  withApp,
  withLimitOption,
  withoutLog,
  withStore,
  type CommonOptions,
} from './context.js';
import { formatMessage, formatMessageAsJson, formatMessageList } from './message-text.js';
import { EXIT, formatTable, printReport } from './output.js';

const PAST_TENSE: Record<MessageAction, string> = {
  resend: 'resent',
  discard: 'discarded',
  release: 'released',
};

export function addMessageCommands(program: Command): void {
  const messages = program
    .command('messages')
    .description('look at messages and recorded calls, and act on them');
  withLimitOption(selectingCommand(messages, 'list', 'list messages, newest first')).action(list);
  reportingCommand(messages, 'show', "tell one message's story, with its payload")
    .argument('<id>', "the sender's id for it")
    .option('--from <app>', 'needed if two apps sent that id')
    .option('--app <app>', 'needed if it went to several apps')
    .action(show);

  const acting = (action: MessageAction, description: string): Command =>
    selectingCommand(messages, action, description)
      .option('--note <text>', 'why, for the history')
      .option('--dry-run', 'report what would happen, and change nothing')
      .action((ids: string[], options: CommonOptions) => intervene(action, ids, options));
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
      collect,
    )
    .option('--since <time>', 'sent at or after: ISO 8601, YYYY-MM-DD[ HH:mm:ss] or epoch ms')
    .option('--until <time>', 'sent at or before; a bare day includes the whole day');
}

function list(ids: string[], options: CommonOptions & { limit: string }): Promise<void> {
  return withStore(options, (books) =>
    printList(
      options,
      (limit) => listMessages(books, readQuery(ids, options, books.config), limit),
      (views) => formatMessageList(views, books.config.timezone),
    ),
  );
}

function show(id: string, options: CommonOptions): Promise<void> {
  return withStore(options, async (books) => {
    const story = await showMessage(books, readQuery([id], options, books.config));
    console.log(options.json ? formatMessageAsJson(story) : formatMessage(story, books.config.timezone));
  });
}

function intervene(
  action: MessageAction,
  ids: string[],
  options: CommonOptions & { note?: string; dryRun?: boolean },
): Promise<void> {
  const { dryRun = false } = options;
  const intervention = {
    actor: currentActor(),
    note: validate(noteText.optional(), options.note, '--note'),
    dryRun,
  };
  return withApp(
    options,
    async (app) => {
      const books = { store: app.get(STORE), config: app.config, operator: app.get(MESSAGE_OPERATOR) };
      const report = await actOnMessages(books, readQuery(ids, options, app.config), action, intervention);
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

function readQuery(ids: string[], options: object, { timezone }: Config): MessageQuery {
  return readOptions(messageQuery(timezone), { ...options, id: ids.length > 0 ? ids : undefined });
}
