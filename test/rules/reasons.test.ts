import { expect, test } from '@jest/globals';
import { CHINESE } from '#src/lib/reasons/chinese.js';
import { ENGLISH } from '#src/lib/reasons/english.js';
import { FAILURES, PARKED } from '#src/lib/reasons/endings.js';
import { describeReason, PLACEHOLDER, reasonKey } from '#src/lib/reasons/reason.js';

const placeholdersIn = (text) => [...new Set(text.match(PLACEHOLDER))].sort();

test('each reason names the same parameters in both languages', () => {
  const parametersOf = (texts) => Object.entries(texts).map(([code, text]) => [code, placeholdersIn(text)]);
  expect(Object.fromEntries(parametersOf(CHINESE))).toEqual(Object.fromEntries(parametersOf(ENGLISH)));
});

test.each([ENGLISH, CHINESE])(
  'no two reasons for parking read alike, since a filter goes by the text',
  (texts) => {
    const codes = Object.keys({ ...PARKED, ...FAILURES });
    expect(new Set(codes.map((code) => texts[code])).size).toBe(codes.length);
  },
);

test('amounts, durations, terms and nested reasons are put into words', () => {
  const stale = {
    code: 'stale',
    change: { code: 'by-person', actor: 'lead', action: { code: 'resolve', as: 'failed' } },
  };
  expect(describeReason(stale)).toBe(
    'it changed in the meantime: resolved as failed by lead; look at it again',
  );
  expect(describeReason(stale, 'zh')).toBe('状态已变化：lead 已人工处理为失败；请重新查看');
  expect(
    describeReason({ code: 'other-cost', supplier: 'a', listedFen: 5000, reportedFen: 4950 }, 'zh'),
  ).toBe('a 的账单金额为 ¥50.00，充值时返回的是 ¥49.50');
  expect(describeReason({ code: 'quiet-period', leftMs: 90_000 })).toMatch(/ends in 1\.5m$/);
  expect(describeReason({ code: 'quiet-period', leftMs: 90_000 }, 'zh')).toMatch(/还剩 1\.5 分钟$/);
});

test('Chinese has no space between Chinese words, except within what a person typed', () => {
  const failures = { code: 'alert-failures', windowMs: 600_000, requests: 5, failures: 4 };
  expect(describeReason({ ...failures, destination: '供应商 juhe' }, 'zh')).toMatch(
    /^最近 10 分钟内，发往供应商 juhe 的 5 个请求/,
  );
  expect(describeReason({ code: 'operator-hold', note: '等待 核实' }, 'zh')).toContain('等待 核实');
});

test('a loss is worded without a minus', () => {
  expect(describeReason({ code: 'differences-apart', lossFen: -9930, gainFen: 5 }, 'zh')).toMatch(
    /损失 ¥99\.30，多出 ¥0\.05$/,
  );
});

test("a person's note stays as it was typed", () => {
  const note = '{note} $& {x:reason}';
  expect(describeReason({ code: 'operator-hold', note })).toBe(`by an operator: ${note}`);
});

test.each(['en', 'zh'])(
  'in %s, a command names its flag, and the console names no flag or command',
  (language) => {
    const nested = { code: 'counted', total: 2, cause: { code: 'confirm-price' } };
    expect(describeReason(nested, language)).toMatch(/[(（]--accept-price[)）]$/);
    expect(describeReason(nested, language, false)).not.toContain('accept-price');

    const inConsole = Object.entries(ENGLISH).map(([code, text]) => {
      const parameters = [...text.matchAll(PLACEHOLDER)].map(([, name, format]) => [
        name,
        format === 'reason' ? [] : 1,
      ]);
      return describeReason({ ...Object.fromEntries(parameters), code }, language, false);
    });
    expect(inConsole.filter((text) => /--|`budan |\[\[|\]\]|undefined/.test(text))).toEqual([]);
  },
);

test('the key of a reason does not depend on the order of its parameters', () => {
  const [listing, supplier] = [{ code: 'failed' }, 'a'];
  expect(reasonKey({ code: 'listed-unsent', supplier, listing })).toBe(
    reasonKey({ listing, supplier, code: 'listed-unsent' }),
  );
});
