import type { DatabaseTrouble } from '../../domain/views/status.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { sentence, t } from './language.js';

/** Whether the database may have forgotten something. `db recover` ends these troubles, and no others. */
export function isRecoverable(trouble: DatabaseTrouble | null | undefined): trouble is DatabaseTrouble {
  return ['behind', 'backup', 'copied', 'unvouched'].includes(trouble?.kind ?? '');
}

export function describeTrouble({ kind, messageCode }: DatabaseTrouble): {
  headline: string;
  advice: string;
} {
  const stopped = t(
    'No order is taken, sent or failed until it is recovered. ',
    '执行恢复之前，不接单、不充值，也不会把订单置为失败。',
  );
  const importFirst = t(
    'Import the orders that it lacks, then recover it.',
    '请先导入缺失的订单，再执行恢复。',
  );
  const why = 'cause' in messageCode ? sentence(messageCode.cause as Reason) : '';
  switch (kind) {
    case 'behind':
    case 'backup':
      return {
        headline: why.charAt(0).toUpperCase() + why.slice(1) + t('.', '。'),
        advice: stopped + importFirst,
      };
    case 'copied':
      return {
        headline: t(
          'The database was copied to another, which may have charged its orders since.',
          '数据库已迁移到另一个库，其中的订单可能已在那边充值。',
        ),
        advice:
          stopped +
          t(
            'Set "database" to the other one and restart budan. Recover this one only if you are giving the other up.',
            '请把配置项 database 指向新库并重启 budan。只有确定弃用新库时，才在此库执行恢复。',
          ),
      };
    case 'unvouched':
      return {
        headline: t(
          `Nothing shows that the database is not a restored copy: the witness of ${why} is missing.`,
          `无法确认数据库不是还原的副本：缺少 ${why} 的见证文件。`,
        ),
        advice: t(
          'New orders go on, and the unfinished ones from before are in doubt. Start that node with its stateFolder, or recover the database and resolve them.',
          '新订单照常处理，此前未完成的订单存疑。请带上原来的 stateFolder 启动该节点；或执行恢复，再人工处理这些订单。',
        ),
      };
    case 'unfit':
      return {
        headline: t(`The database is not safe to use: ${why}.`, `数据库无法安全使用：${why}。`),
        advice: t('No order is taken or sent until that is mended.', '问题解决之前，不接单、不充值。'),
      };
    case 'unwritable':
      return {
        headline: t(`Nothing can be written to the database: ${why}.`, `数据库无法写入：${why}。`),
        advice: t(
          'Check its server and its disk. Orders go on once it can be written to.',
          '请检查数据库服务器和磁盘。能够写入后，订单会自动继续。',
        ),
      };
  }
}
