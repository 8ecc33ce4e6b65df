/** What is wrong with the database. */
export const DATABASE = {
  behind: 'the database has gone back in time: it is a restored copy, or a replica that lagged',
  backup: 'the database is a backup, and does not know what happened after it was taken',
  copied:
    'the database was copied to another, which may have charged its orders since. Set `database` to that copy, unless it was never served',
  stopped:
    '{cause:reason}. No order is taken, sent or failed until [[you run `budan db recover`; try it with --dry-run first, which tells you what to import before that|it is recovered]]',
  unfit: '{cause:reason}. No order is taken or sent until that is mended',
  unwritable: 'nothing can be written to the database: {cause:reason}',
  unvouched:
    "nothing shows that the database is not a restored copy, since the witness of {cause:reason} is missing, or the database's address has changed. New orders go on, and the unfinished ones from before are in doubt. If it is a copy, import the orders that it lacks now[[: `budan db recover --dry-run` tells you which]]. Otherwise start that node with its stateFolder. Failing that, [[run `budan db recover`|recover the database]] and resolve them",
  'not-durable': 'the database server could lose commits: {settings:reason}',
  'wrong-setting': '{name} is {value}, and must be 1',
  'statement-binlog': 'binlog_format is STATEMENT, and must be ROW or MIXED',
  'disk-full': 'the disk that holds {path} is full',
  'file-replaced': '{path} was removed or replaced while budan had it open; restart budan',
  'write-timeout': 'a write has not ended in time',
} as const;

export const DATABASE_IN_CHINESE: Record<keyof typeof DATABASE, string> = {
  behind: '数据库已回退：它是还原的副本，或是有延迟的从库',
  backup: '数据库是一份备份，不含备份之后发生的事',
  copied: '数据库已迁移到另一个库，其中的订单可能已在那边充值。除非新库从未启用，请把 `database` 指向新库',
  stopped:
    '{cause:reason}。[[运行 `budan db recover` |执行恢复]]之前，不接单、不充值，也不会把订单置为失败[[；请先加 --dry-run 试运行，了解需要导入哪些订单]]',
  unfit: '{cause:reason}。问题解决之前，不接单、不充值',
  unwritable: '数据库无法写入：{cause:reason}',
  unvouched:
    '无法确认数据库不是还原的副本：缺少 {cause:reason} 的见证文件，或数据库地址已变更。新订单照常处理，此前未完成的订单存疑。如果它是副本，请立即导入缺失的订单[[，`budan db recover --dry-run` 会给出范围]]；否则请带上原来的 stateFolder 启动该节点。两者都不可行时，请[[运行 `budan db recover`|执行恢复]]，再人工处理这些订单',
  'not-durable': '服务器可能丢失已提交的数据（{settings:reason}）',
  'wrong-setting': '{name} 为 {value}，应为 1',
  'statement-binlog': 'binlog_format 为 STATEMENT，应为 ROW 或 MIXED',
  'disk-full': '{path} 所在的磁盘已满',
  'file-replaced': '{path} 在使用期间被删除或替换，请重启 budan',
  'write-timeout': '写入超时',
};
