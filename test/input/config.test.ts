import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import iconv from 'iconv-lite';
import { databaseUrl } from '#src/adapters/settings/database-url.js';
import { loadConfig, parseConfig } from '#src/app/config/load.js';
import { temporaryFolder } from '../support/cleanup.ts';
import { offlineConfig } from '../support/configs.ts';

const PINDUODUO = `platforms:
  pdd:
    type: pinduoduo
    mctNo: 00123
    secret: 1e10
    gatewayUrl: http://127.0.0.1:1/
    clientId: 9007199254740993
    clientSecret: true
    accessToken: 0x1F
`;

const parse = (text, environment = {}) => parseConfig(text, '/etc/budan', environment);

function load(bytes) {
  const file = join(temporaryFolder(), 'budan.yaml');
  writeFileSync(file, bytes);
  return loadConfig(file);
}

test('omitted settings have the documented defaults, and no credential has one', () => {
  const config = offlineConfig();
  expect(config).toMatchObject({
    database: 'sqlite:data/budan.db',
    listen: { host: '127.0.0.1', port: 8080 },
    timezone: 'Asia/Shanghai',
    threads: 1,
    leaseMs: 30_000,
    quietPeriodMs: 600_000,
    orderDeadlineMs: 7_200_000,
    whenExhausted: 'fail',
    breaker: { failures: 10, pauseMs: 30_000 },
    retry: {
      recharge: { delayMs: 60_000, multiplier: 1, maxRetries: 4 },
      check: { delayMs: 5000, multiplier: 2, maxDelayMs: 300_000, maxRetries: 300 },
      callback: { delayMs: 5000, multiplier: 2, maxDelayMs: 3_600_000, maxRetries: 80 },
    },
  });
  expect(config.suppliers.get('a')).toMatchObject({ timeout: 10_000, deduplicates: false });
  expect(config.suppliers.get('a').concurrency).toBeUndefined();
  expect(config.admin).toBeUndefined();
});

test('unquoted values keep exactly their characters', () => {
  expect(parse(PINDUODUO).platforms.get('pdd')).toMatchObject({
    mctNo: '00123',
    secret: ['1e10'],
    clientId: '9007199254740993',
    clientSecret: 'true',
    accessToken: '0x1F',
  });
});

test.each(['\r\n', '\r'])('a BOM and lines that end in %j change nothing', (ending) => {
  expect(load(`\uFEFF${PINDUODUO.replaceAll('\n', ending)}`).platforms).toEqual(parse(PINDUODUO).platforms);
});

const PLAIN =
  '# 配置\nadmin:\n  listen: 127.0.0.1:8081\n  token: admin-token-0123456789\nphoneData: 号段.dat\n';

test.each(
  Object.entries({
    'UTF-16': Buffer.from(`\uFEFF${PLAIN}`, 'utf16le'),
    GBK: iconv.encode(PLAIN, 'gbk'),
    tabs: PLAIN.replaceAll('  ', '\t'),
    'the spaces of a web page': PLAIN.replaceAll(' ', '\u00a0').replace('789', '789\u00a0'),
    'full-width colons': PLAIN.replace(/: |:$/gm, '：'),
    'a Markdown fence': `\`\`\`yaml\n${PLAIN}\`\`\`\n`,
  }),
)('a file with %s is read as the plain one is', (_, content) => {
  expect(load(content)).toMatchObject({
    admin: { token: ['admin-token-0123456789'] },
    phoneData: '号段.dat',
  });
});

test.each(['HTTP', 'Http', 'ｈｔｔｐ', 'ＨＴＴＰ'])(
  'type: %s is http, and other keywords are read alike',
  (type) => {
    const supplier = `{ type: ${type}, baseUrl: "http://127.0.0.1:1", token: supplier-token, autoReconcile: ＯＦＦ }`;
    const config = parse(`language: ZH\nsuppliers: { own: ${supplier} }`);
    expect(config.language).toBe('zh');
    expect(config.suppliers.get('own')).toMatchObject({ type: 'http', autoReconcile: 'off' });
  },
);

test.each([
  [Buffer.from('# caf\xe9\n', 'latin1'), 'save it as UTF-8'],
  [PLAIN.replace('  token', '\ttoken'), 'line 4: Tabs are not allowed'],
])('a file that could be read in several ways is refused: case %#', (content, cause) => {
  expect(() => load(content)).toThrow(cause);
});

test('the environment is read inside flow maps too, as text, and not in comments', () => {
  const config = parse('# ${UNSET}\nadmin: { token: ${TOKEN}, listen: "${HOST}:1" }', {
    TOKEN: 'a: [b, #c $& }',
    HOST: 'localhost',
  });
  expect(config.admin).toEqual({
    token: ['a: [b, #c $& }'],
    listen: { host: 'localhost', port: 1 },
    operators: new Map(),
  });
  expect(parse('admin: { token: a$${B} }').admin.token).toEqual(['a${B}']);
});

test('anchors, merge keys and empty headings work', () => {
  const config = parse(
    'retry:\n  check: &quick { delay: 1s }\n  callback: { <<: *quick, maxRetries: unlimited }\nproducts:\n',
  );
  expect(config.retry.callback).toMatchObject({ delayMs: 1000, multiplier: 2, maxRetries: Infinity });
});

test('a SQLite path is relative to the file', () => {
  expect(databaseUrl(parse('database: sqlite:data/x.db'))).toBe('sqlite:/etc/budan/data/x.db');
});

test.each([
  [{ leese: '1s' }, 'leese is not a known name'],
  [{ suppliers: { a: { timout: '1s' } } }, 'suppliers.a.timout is not a known name'],
  [{ suppliers: { a: { token: undefined } } }, 'suppliers.a.token is required'],
  [{ suppliers: { a: { token: '' } } }, 'suppliers.a.token must not be empty'],
  [{ suppliers: { a: { type: 'ftp' } } }, 'suppliers.a.type must be one of http, juhe'],
  [{ suppliers: { a: { baseUrl: 'example' } } }, 'suppliers.a.baseUrl must be an http or https URL'],
  [{ suppliers: { a: { concurrency: 0 } } }, 'suppliers.a.concurrency must be a whole number from 1'],
  [{ suppliers: { a: { deduplicates: 'maybe' } } }, 'suppliers.a.deduplicates must be one of true, false'],
  [{ suppliers: { a: { timeout: '20s' } } }, 'lease must be at least twice suppliers.a.timeout'],
  [{ admin: { listen: '127.0.0.1:1' } }, 'admin.token is required'],
  [{ admin: { listen: '127.0.0.1:8080', token: 't' } }, 'admin.listen must differ from listen'],
  [
    {
      suppliers: {
        j: {
          type: 'jisuapi',
          baseUrl: 'http://127.0.0.1:1',
          appKey: 'k',
          appSecret: 's',
          errorCodes: { query: { 201: 'final' } },
        },
      },
    },
    'suppliers.j.errorCodes.query.201 must be one of not-found',
  ],
  [{ lease: 30 }, 'lease must be a duration'],
  [{ listen: '8080' }, 'listen must be HOST:PORT'],
  [{ database: 'sqlite::memory:' }, 'database must be sqlite:PATH'],
  [{ timezone: 'Asia/Beijing' }, 'timezone must be a time zone'],
  [
    { jobs: { 'retry-failed-orders': { cron: 'often' } } },
    'jobs.retry-failed-orders.cron must be a cron pattern',
  ],
  [{ jobs: { 'retry-failed-orders': 'on' } }, 'jobs.retry-failed-orders must be { every'],
  [{ retry: { check: { delay: '1s', delays: ['1s'] } } }, 'retry.check.delays cannot be combined'],
  [
    { strategies: { CHARGED_NOTIFIED: './x.js' } },
    'strategies.CHARGED_NOTIFIED must be named by one of RECEIVED',
  ],
  [{ products: { vip: { priceYuan: '49.805' } } }, 'products.vip.priceYuan must be an amount in yuan'],
  [
    { products: { vip: { suppliers: ['c'] } } },
    'products.vip.suppliers names c, which is not under suppliers',
  ],
  [
    { products: { vip: { platformCodes: { pdd: 'X' } } } },
    'products.vip.platformCodes.pdd is not under platforms',
  ],
  [
    { products: { two: { suppliers: ['a'], platformCodes: { shop: 'vip' } } } },
    'both have the code vip on shop',
  ],
  [
    { suppliers: { a: { type: 'juhe', token: undefined, openId: 'o', key: 'k' } } },
    'products.vip.faceValueYuan is required',
  ],
])('%j is refused: %s', (settings, message) => {
  expect(() => offlineConfig(settings)).toThrow(message);
});

test.each([
  ['listen: ${NOWHERE}', 'line 1: the environment variable NOWHERE is not set'],
  ['admin: { token: "${TOKEN:-x}" }', "line 1: only a variable's name may stand"],
  ['admin: { token: "${ TOKEN }" }', 'line 1: ${ must be followed by'],
  ['lease: 1m\nlease: 2m', 'line 2: Map keys must be unique'],
  ['', 'the configuration must be an object'],
])('%j is refused: %s', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test.each(['!hunter2', '*hunter2', '|hunter2', '"hunter2', '@hunter2', '[[hunter2]]'])(
  'the error for a token written as %s does not quote it',
  (token) => {
    expect(() => parse(`admin:\n  token: ${token}\n`)).toThrow(/^(?!.*hunter2)/s);
  },
);
