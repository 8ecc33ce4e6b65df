import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { CALL_PHRASES, OWN_PHRASES } from '#src/lib/reasons/call-phrases.js';
import { RULES } from '#src/lib/reasons/input-phrases.js';
import { GAP } from '#src/lib/reasons/phrasebook.js';

const sourceIn = (...folders) =>
  folders
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((path) => path.endsWith('.ts') && !path.endsWith('-phrases.ts'))
    .map((path) => readFileSync(path, 'utf8'))
    .join('\n');

const found = (source, pattern) =>
  [...source.matchAll(pattern)].map(([, text]) => text.replace(/\$\{.*?\}/g, '1'));

test.each([
  ['timed out', '超时'],
  ['timed out: HTTP 200 {"msg":"timed out', '超时: HTTP 200 {"msg":"timed out'],
  ['connect ECONNREFUSED 127.0.0.1:9', '连接被拒绝（127.0.0.1:9）'],
  ['the worker thread ended: it stopped responding', '工作线程已退出：失去响应'],
  [
    'HTTP 200, no rule matched [withheld: it may hold card codes]',
    'HTTP 200，没有匹配的应答规则［内容可能含有卡密，已隐去］',
  ],
  ['there is no balance in {"a":"$& {answer}"}', '应答中没有余额：{"a":"$& {answer}"}'],
])('%s is %s', (english, chinese) => {
  expect(CALL_PHRASES.inChinese(english)).toBe(chinese);
});

test.each(['HTTP 500 timed out', '10012 the order timed out', '余额不足', ''])(
  "a vendor's %j stays as it is",
  (text) => {
    expect(CALL_PHRASES.inChinese(text)).toBe(text);
  },
);

test('a message that is reworded in the source is reworded among the phrases too', () => {
  const source = sourceIn('src', 'jobs', 'strategies');
  const wordings = Object.keys(OWN_PHRASES).flatMap((phrase) => phrase.replace(GAP, '\n').split('\n'));
  expect(wordings.filter((wording) => !source.includes(wording))).toEqual([]);
});

test('each message that budan gives the outcome of a call has its Chinese', () => {
  const source = sourceIn(
    'src/adapters',
    'src/app/worker',
    'src/domain',
    'src/engine',
    'src/services',
    'strategies',
  );
  const messages = found(source, /(?:status: '[\w-]+',[^{}]*?message: |ownWords\(|undecided\()'([^']+)'/g);
  expect(messages.length).toBeGreaterThan(20);
  expect(messages.filter((message) => CALL_PHRASES.inChinese(message) === message)).toEqual([]);
});

test('each thing that the admin API and the jobs ask of a field has its Chinese', () => {
  const shared = ['fields', 'amounts', 'durations'].map((name) =>
    readFileSync(`src/lib/input/${name}.ts`, 'utf8'),
  );
  const source =
    sourceIn('src/app/http/api', 'src/domain', 'src/engine', 'src/lib/time', 'src/services', 'jobs') +
    shared.join();
  const rules = found(source, /['`](must .*?)['`](?=[,;)\n])/g);
  expect(rules.length).toBeGreaterThan(20);
  expect(rules.filter((rule) => RULES.inChinese(rule) === rule)).toEqual([]);
});
