import type { Command } from 'commander';
import type { Config } from '../../adapters/settings/schema.js';
import type { MessageAction } from '../../domain/messages/filter.js';
import { noteText } from '../../engine/records/attribution.js';
import { validate } from '../../lib/input/validate.js';
import {
  listMessages,
  messageQuery,
  showMessage,
  type MessageQuery,
} from '../../services/messages/queries.js';
import { printActionReport } from './action-report.js';
import { currentActor, printList, withApp, withStore } from './context.js';
import { formatMessage, formatMessageAsJson, formatMessageList } from './message-text.js';
import {
  collect,
  DRY_RUN,
  readOptions,
  reportingCommand,
  withPagingOptions,
  type CommonOptions,
  type PagingOptions,
} from './options.js';

const PAST_TENSE: Record<MessageAction, string> = {
  resend: 'resent',
  discard: 'discarded',
  release: 'released',
};

export function addCommands(program: Command): void {
  const messages = program
    .command('messages')
    .description('look at messages and recorded calls, and act on them');
  withPagingOptions(selectingCommand(messages, 'list', 'list messages, newest first')).action(list);
  reportingCommand(messages, 'show', "tell one message's story, with its payload")
    .argument('<id>', "the sender's id for it")
    .option('--from <app>', 'needed if two apps sent that id')
    .option('--app <app>', 'needed if it went to several apps')
    .action(show);

  const acting = (action: MessageAction, description: string): Command =>
    selectingCommand(messages, action, description)
      .option('--note <text>', 'why, for the history')
      .option(...DRY_RUN)
      .action((ids: string[], options: CommonOptions) => act(action, ids, options));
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
    .option('--search <text>', 'with this text, such as a business number, in the id, description or payload')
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

function list(ids: string[], options: PagingOptions): Promise<void> {
  return withStore(options, (context) =>
    printList(
      options,
      (limit, before) => listMessages(context, readQuery(ids, options, context.config), limit, before),
      ({ deliveryId }) => deliveryId,
      (views) => formatMessageList(views, context.config.timezone),
    ),
  );
}

function show(id: string, options: CommonOptions): Promise<void> {
  return withStore(options, async (context) => {
    const details = await showMessage(context, readQuery([id], options, context.config));
    console.log(options.json ? formatMessageAsJson(details) : formatMessage(details, context.config));
  });
}

function act(
  action: MessageAction,
  ids: string[],
  options: CommonOptions & { note?: string; dryRun?: boolean },
): Promise<void> {
  const note = validate(noteText.optional(), options.note, '--note');
  const request = { actor: currentActor(), note, dryRun: options.dryRun ?? false };
  return withApp(options, async ({ services, config }) => {
    const report = await services.messageOperations.act(readQuery(ids, options, config), action, request);
    const rows = report.refusals.map((row) => ({ ...row, names: [row.id, row.to ?? ''] }));
    printActionReport(options, report, PAST_TENSE[action], rows, config);
    if (report.leftOutCalls)
      console.error(
        'Recorded calls were left out. To re-push them, give their ids, their --topic or --calls.',
      );
  });
}

function readQuery(ids: string[], options: object, { timezone }: Config): MessageQuery {
  return readOptions(messageQuery(timezone), { ...options, id: ids.length > 0 ? ids : undefined });
}
