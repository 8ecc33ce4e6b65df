import type { JSX } from 'preact';
import type { MessageView } from '../../domain/views/messages.js';
import { messageActions } from '../core/actions.js';
import { session, type Query } from '../core/api.js';
import { formatTime } from '../core/format.js';
import { sentence, t, word } from '../core/language.js';
import { link } from '../core/page-address.js';
import { Badge, type Column } from '../parts/display.js';
import { ChoiceFilter, TextFilter } from '../parts/form.js';
import { WorkList } from '../parts/work-list.js';

const STATES = ['waiting', 'in-flight', 'parked', 'confirmed', 'discarded'];

export function MessagesPage({ page, query }: { page: 'messages' | 'calls'; query: Query }): JSX.Element {
  const areCalls = page === 'calls';
  const filters = (
    <>
      <TextFilter label={t('Business number', '业务单号')} name="search" query={query} />
      <TextFilter label={t('Id', '编号')} name="id" query={query} />
      <TextFilter label={t('Topic', '主题')} name="topic" query={query} />
      <ChoiceFilter label={t('State', '状态')} name="state" query={query} choices={STATES} textOf={word} />
      <ChoiceFilter label={word('app')} name="app" query={query} choices={session().apps} />
      {!areCalls && (
        <ChoiceFilter label={t('Sender', '发送方')} name="from" query={query} choices={session().apps} />
      )}
      <TextFilter label={t('Instance', '实例')} name="instance" query={query} />
    </>
  );
  const open = ({ deliveryId, id, call }: MessageView): JSX.Element => (
    <a href={link(`${page}/${deliveryId}`)}>{call?.description ?? id}</a>
  );
  const particulars: Column<MessageView>[] = areCalls
    ? [
        [
          t('Provider', '对方'),
          ({ call }) => call && `${call.direction === 'out' ? '→' : '←'} ${call.provider}`,
        ],
        [t('Operation', '操作'), ({ call }) => call?.operation],
      ]
    : [
        [t('Topic', '主题'), ({ topic }) => topic],
        [t('Sender', '发送方'), ({ from }) => from],
      ];
  return (
    <>
      <h1>{areCalls ? t('Recorded calls', '调用记录') : t('Messages', '消息')}</h1>
      <WorkList<MessageView>
        page={page}
        source={{ path: 'messages', idName: 'deliveryId', fixed: { calls: String(areCalls) } }}
        query={query}
        filters={filters}
        actions={messageActions(areCalls)}
        filterNames={['search', 'id', 'topic', 'state', 'app', 'instance', ...(areCalls ? [] : ['from'])]}
        identify={({ deliveryId, id, call, resendRefusalCode }) => ({
          id: deliveryId,
          name: call?.description ?? id,
          objections: { resend: resendRefusalCode },
        })}
        standingOf={({ state, parkedReason }) => [state === 'in-flight' ? 'waiting' : state, parkedReason]}
        columns={[
          [areCalls ? t('Call', '调用') : t('Id', '编号'), open],
          [t('State', '状态'), (row) => <StateCell {...row} />, 'wide'],
          ...particulars,
          [word('app'), ({ to, instance }) => (instance === null ? to : `${to} @ ${instance}`)],
          [t('Time', '时间'), ({ sentAt }) => formatTime(sentAt)],
          [t('Attempts', '尝试'), ({ attempts }) => attempts, 'number'],
        ]}
      />
    </>
  );
}

function StateCell({ state, lastError, resendRefusalCode }: MessageView): JSX.Element {
  return (
    <>
      <Badge name={state} />
      {state !== 'confirmed' && (
        <>
          {resendRefusalCode && <small>{sentence(resendRefusalCode)}</small>}
          {lastError && <small>{t('Last error: ', '上次错误：') + lastError.slice(0, 120)}</small>}
        </>
      )}
    </>
  );
}
