import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { printTable, ratioToBest, spread } from './figures.js';
import { startBudan } from './systems.js';
import { ORDERS } from './throughput.js';
import { TOKEN } from './world.js';

const OFFERS = [
  { name: 'a', costYuan: 14.5, carriers: ['mobile'], provinces: ['广东', '浙江'] },
  { name: 'b', costYuan: 14.6, carriers: ['unicom', 'telecom'] },
  { name: 'c', costYuan: 14.7, carriers: ['mobile'] },
  { name: 'd', costYuan: 14.8 },
  { name: 'e', costYuan: 14.9 },
];
const PROVINCES = ['广东', '浙江', '四川', '北京'];
const PREFIXES = { first: 1_300_000, count: 500_000 };

/** The same orders with one supplier, with a plain list of five, and with those chosen among by carrier, province and results. */
export async function routing(world, { rounds }) {
  const supplier = { type: 'http', baseUrl: world.url, token: TOKEN };
  const names = OFFERS.map(({ name }) => name);
  const suppliers = Object.fromEntries(names.map((name) => [name, supplier]));
  const listed = { suppliers, products: { vip: { priceYuan: 15, suppliers: names } } };
  const routed = {
    phoneData: 'phone.dat',
    suppliers,
    products: { vip: { priceYuan: 15, routing: 'best', suppliers: OFFERS } },
  };
  const results = [
    { name: 'one supplier', perSecond: [] },
    { name: 'a list of five', settings: listed, perSecond: [] },
    { name: 'best of five', settings: routed, perSecond: [] },
  ];
  for (let round = 0; round < rounds; round++) {
    for (const { settings, perSecond } of round % 2 ? results.toReversed() : results) {
      const system = await startBudan(world, 'sqlite', writePhoneData, { settings });
      try {
        await world.order(system.url, ORDERS);
        perSecond.push((await world.order(system.url, 3 * ORDERS)).perSecond);
      } finally {
        await system.remove();
      }
    }
  }
  printTable(
    `${3 * ORDERS} orders on SQLite, median (lowest–highest) of ${rounds} rounds`,
    ['Routing', 'Orders/s', '× one supplier', '× the list'],
    results.map(({ name, perSecond }) => [
      name,
      spread(perSecond),
      ratioToBest(perSecond, results, 'one'),
      ratioToBest(perSecond, results, 'a list'),
    ]),
  );
}

/** As large as a real one. */
function writePhoneData(configFile) {
  const records = PROVINCES.map((province) => Buffer.from(`${province}|城市|000000|000\0`));
  const header = Buffer.from('2603\0\0\0\0');
  header.writeInt32LE(header.length + records.length * records[0].length, 4);
  const index = Buffer.alloc(PREFIXES.count * 9, 1);
  for (let entry = 0; entry < PREFIXES.count; entry++) {
    index.writeInt32LE(PREFIXES.first + entry, entry * 9);
    index.writeInt32LE(header.length + (entry % records.length) * records[0].length, entry * 9 + 4);
  }
  writeFileSync(join(dirname(configFile), 'phone.dat'), Buffer.concat([header, ...records, index]));
}
