import { applyEdits, format } from 'jsonc-parser';
import type { JSX } from 'preact';
import type { MessageDetails } from '../../domain/views/messages.js';
import { messageActions } from '../core/actions.js';
import { formatSpan, formatTime } from '../core/format.js';
import { sentence, t, word } from '../core/language.js';
import { useLoaded } from '../core/loading.js';
import { ActionButtons } from '../parts/action-buttons.js';
import { Badge, Card, Facts, WhenLoaded } from '../parts/display.js';
import { Timeline } from '../parts/timeline.js';

export function MessagePage({ id }: { id: string }): JSX.Element {
  const loaded = useLoaded<MessageDetails>(`messages/${id}`, {}, 2000);
  return (
    <WhenLoaded loaded={loaded}>
      {(story) => (
        <>
          <div class="heading">
            <h1>
              {story.call?.description ?? story.id} <Badge name={story.state} />
            </h1>
            <ActionButtons
              actions={messageActions(story.call !== null).filter(({ name }) => fits(name, story))}
              target={{
                rows: [{ id, version: story.version, name: story.call?.description ?? story.id }],
                description: story.call?.description ?? story.id,
                filter: { state: story.state },
              }}
              onDone={loaded.reload}
            />
          </div>
          <div class="columns">
            <div>
              <Timeline
                first={{
                  at: story.sentAt,
                  text: story.call
                    ? t(`Recorded by ${story.from}`, `${story.from} 记录了调用`)
                    : t(`Sent by ${story.from}`, `${story.from} 发出消息`),
                }}
                history={story.history}
                next={nextFor(story)}
              />
              <Json title={t('Payload', '内容')} text={story.payloadJson} />
              {story.resultJson !== null && <Json title={t('Result', '结果')} text={story.resultJson} />}
            </div>
            <Details {...story} />
          </div>
        </>
      )}
    </WhenLoaded>
  );
}

function fits(action: string, { state, instance, resendRefusalCode }: MessageDetails): boolean {
  const isUnfinished = state === 'waiting' || state === 'parked';
  if (action === 'resend') return state !== 'in-flight' && resendRefusalCode === null;
  return isUnfinished && (action !== 'release' || instance !== null);
}

function nextFor({ state, to, nextAttemptAt, resendRefusalCode }: MessageDetails): string | undefined {
  if (state === 'parked' && resendRefusalCode) {
    const why = sentence(resendRefusalCode);
    return t(
      `It cannot be re-pushed: ${why}. Settle it by hand, then discard it.`,
      `不能重推：${why}。请人工处理后丢弃。`,
    );
  }
  if (state === 'parked') return t('Nothing, until a person resends or discards it.', '等待人工重发或丢弃。');
  if (state === 'in-flight') return t(`${to} has it now.`, `${to} 正在处理。`);
  if (nextAttemptAt === null) return undefined;
  return t(
    `${to} may have it from ${formatTime(nextAttemptAt)}.`,
    `自 ${formatTime(nextAttemptAt)} 起可投递给 ${to}。`,
  );
}

/** Indented without being parsed, so that every digit stays. */
function Json({ title, text }: { title: string; text: string }): JSX.Element {
  return (
    <Card title={title}>
      <pre>{applyEdits(text, format(text, undefined, { tabSize: 2, insertSpaces: true }))}</pre>
    </Card>
  );
}

function Details({ call, ...story }: MessageDetails): JSX.Element {
  return (
    <Card title={t('Details', '详情')}>
      <Facts
        facts={[
          [t('Id', '编号'), story.id],
          [t('Topic', '主题'), story.topic],
          [word('app'), story.to],
          [t('Instance', '实例'), story.instance],
          [t('Provider', '对方'), call && `${call.direction === 'out' ? '→' : '←'} ${call.provider}`],
          [t('Duration', '耗时'), call && formatSpan(call.durationMs)],
          [t('Attempts', '尝试次数'), String(story.attempts)],
          [t('Retries allowed', '重试上限'), String(story.maxRetries ?? t('Unlimited', '不限'))],
          [t('Trace', '链路编号'), story.traceId],
        ]}
      />
    </Card>
  );
}
