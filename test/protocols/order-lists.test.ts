import { describe, expect, test } from '@jest/globals';
import { assertSupplierConforms } from '#src/app/conformance/index.js';
import { MAX_LIST_PAGES, OrderList } from '#src/domain/statements/order-list.js';
import { spanOfDays } from '#src/lib/time/zoned-time.js';
import { acme, asSupplier } from '../support/acme.ts';
import { callOf, cannedServer } from '../support/canned-server.ts';
import { offlineConfig } from '../support/configs.ts';
import { connect } from '../support/suppliers.ts';
import { merged } from '../support/world.ts';

const DAY = '2026-03-01';
const SPAN = spanOfDays(DAY, DAY, 'Asia/Shanghai');
const EIGHT_AM = Date.parse('2026-03-01T08:00:00+08:00');

const LIST = {
  path: '/orders',
  encoding: 'form',
  fields: { date: '{day}', page: '{page}' },
  when: { code: '0' },
  rows: 'data.list',
  requestId: 'out_no',
  supplierOrderId: 'no',
  costYuan: 'price',
  results: [
    { when: { state: '1' }, is: 'charged' },
    { when: { state: '2' }, is: 'failed' },
  ],
};

async function askList(change, ...answer) {
  const { url, requests } = await cannedServer(...answer);
  const query = { day: DAY, ...SPAN, page: 3, offset: 40 };
  return { page: await connect(acme({ list: merged(LIST, change) }), url).list(query, callOf()), requests };
}

const listing = (list, more = {}) => JSON.stringify({ code: 0, data: { list, ...more } });

describe("a description's list", () => {
  test('is asked with the page and the day, in each way to write them', async () => {
    const fields = {
      a: '{compactDay} {pageIndex} {offset}',
      b: '{from.dateTime}|{until.compactTime}|{from.timestamp}|{until.timestampMs}',
    };
    const { requests } = await askList({ fields }, listing([]));
    expect(Object.fromEntries(new URLSearchParams(requests[0].body))).toMatchObject({
      ...{ date: DAY, page: '3', a: '20260301 2 40', sign: expect.any(String) },
      b: `2026-03-01 00:00:00|20260301235959|${SPAN.from / 1000}|${SPAN.until}`,
    });
  });

  test('reads rows, and calls unknown what it cannot read', async () => {
    const rows = [
      { out_no: 'R1', no: 7, state: 1, price: '49.505', card: 'SECRET' },
      { out_no: '', no: 'WEB1', state: '2' },
      { out_no: 'R3', state: 5 },
      { out_no: 'R4', state: 1 },
    ];
    const { page } = await askList({ rowCount: 'data.total' }, listing(rows, { total: '44' }));
    expect(page).toEqual({
      rowCount: 44,
      rows: [
        { requestId: 'R1', supplierOrderId: '7', status: 'charged', costFen: 4951 },
        { requestId: 'WEB1', supplierOrderId: 'WEB1', status: 'failed' },
        { requestId: 'R3', status: 'unknown' },
        { requestId: 'R4', status: 'unknown' },
      ],
    });
  });

  test.each([
    '2026-03-01 08:00:00',
    '2026/3/1 8:00',
    '20260301080000',
    '2026-03-01T00:00:00Z',
    EIGHT_AM / 1000,
    EIGHT_AM,
  ])('reads the time %s', async (time) => {
    const { page } = await askList({ time: 'time' }, listing([{ out_no: 'R1', time }]));
    expect(page.rows[0].at).toBe(EIGHT_AM);
  });

  test.each([
    [{}, '{"code":1002,"msg":"SECRET"}', { problem: 'HTTP 200 code=1002' }],
    [{}, listing(null), { problem: 'there is no list at data.list' }],
    [{}, listing([{ card: 'SECRET' }]), { problem: 'a row has no id at out_no' }],
    [{ time: 't' }, listing([{ out_no: 'R1', t: 'SECRET' }]), { problem: 'a row has no time at t' }],
    [{ pageCount: 'data.pages' }, listing([]), { problem: 'there is no count at data.pages' }],
    [{ pageCount: 'data.pages' }, listing(null, { pages: 0 }), { rows: [], pageCount: 0 }],
    [{ empty: { code: '2001' } }, '{"code":2001}', { rows: [] }],
    [{ paged: 'false' }, listing([]), { rows: [], pageCount: 1 }],
  ])('with %j reads %s', async (change, body, expected) => {
    expect((await askList(change, body)).page).toEqual(expected);
  });

  test.each([
    [{ fields: { page: undefined } }, 'list must send {page}, {pageIndex} or {offset}'],
    [{ fields: { date: undefined } }, 'list must send the day'],
    [{ paged: false }, 'list.paged is false, but the call names a page'],
    [{ fields: { id: '{requestId}' } }, 'list names {requestId}, which is not a value that it has'],
    [{ when: undefined }, 'list.when'],
    [{ empty: { 'http.status': '404' } }, "list.empty would take a gateway's page"],
    [{ results: [LIST.results[1]] }, 'list.results must have a rule for charged'],
    [{ results: [LIST.results[0], LIST.results[0]] }, 'list.results: rule 2 is never used'],
  ])('with %j is refused at start', (change, message) => {
    const described = asSupplier({ baseUrl: 'http://127.0.0.1:1', list: merged(LIST, change) });
    expect(() => offlineConfig(described)).toThrow(message);
  });

  test('is held by the conformance kit to its sample, and to taking no failure for a page', async () => {
    const list = merged(LIST, { empty: { 'http.body': '{}' } });
    const sample = { answer: { body: listing([{ out_no: 'R1', state: 2 }]) }, rows: [{ status: 'charged' }] };
    await expect(
      assertSupplierConforms({ settings: (baseUrl) => acme({ baseUrl, list }), list: sample }),
    ).rejects.toThrow(
      /conform:\n- a 200 with \{\} to a list is a failure: it was read as a page\n- the sample list has its rows: .*"failed".*$/,
    );
  });
});

describe("a day's pages", () => {
  /** Rows are given by their hour, counted from the start of the day. */
  function read(pages: number[][], counts = {}) {
    const list = new OrderList(DAY, SPAN);
    const ids = [];
    let asked = 0;
    for (; list.query; asked++) {
      const rows = (pages[list.query.page - 1] ?? []).map((hour) => ({
        ...{ requestId: `H${hour}`, at: SPAN.from + hour * 3_600_000 },
        status: Number.isInteger(hour) ? 'charged' : 'unknown',
      }));
      ids.push(...list.add({ rows, ...counts }).map(({ requestId }) => requestId));
    }
    return `${ids.join()} in ${asked}`;
  }

  test.each([
    ['newest first, until a page is past the day', [[24, 23], [0, -1], [-2, -3], [-4]], {}, 'H23,H0 in 3'],
    ['oldest first, to the end', [[-3, -2], [-1, 0], [5]], {}, 'H0,H5 in 4'],
    ['in no order, to the end', [[3, 7], [-2, -3], [5]], {}, 'H3,H7,H5 in 4'],
    [
      'without the rows that new orders pushed on',
      [
        [9, 8],
        [8, 7],
      ],
      { pageCount: 2 },
      'H9,H8,H7 in 2',
    ],
    ['with a request that one page lists twice', [[9, 9]], { rowCount: 2 }, 'H9,H9 in 1'],
    ['as empty if the list passes over the day', [[30, -5]], { pageCount: 1 }, ' in 1'],
    ['whatever is unclear on other days', [[9, -0.5]], { pageCount: 1 }, 'H9 in 1'],
  ])('are read %s', (_, pages, counts, expected) => {
    expect(read(pages, counts)).toBe(expected);
  });

  test.each([
    [[[9], [9]], {}, 'ignoring the page'],
    [[[9]], { rowCount: 2 }, 'the supplier counts more'],
    [[[30]], {}, 'does not reach back'],
    [[[9.5]], {}, 'the result or the cost of H9.5'],
    [Array.from({ length: MAX_LIST_PAGES + 1 }, (_, index) => [index]), {}, 'longer than the 3000 pages'],
  ])('make no statement if the day may not be whole (%#)', (pages, counts, message) => {
    expect(() => read(pages, counts)).toThrow(message);
  });
});
