// npm run simulate:routing -- --help
import { program } from 'commander';
import { countOption } from '../support/options.js';
import { simulateDay } from './day.js';

const { days, orders } = program
  .addOption(countOption('--days <count>', 'each with a market of its own', 20))
  .addOption(countOption('--orders <count>', 'in a day', 50_000))
  .parse()
  .opts();

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const rounded = (value) => Number(value.toFixed(2));

function measure(routing) {
  const results = Array.from({ length: days }, (_, index) => simulateDay(routing, index + 1, orders));
  const of = (name) => results.map((result) => result[name]);
  const gaps = results.map(({ perfectPercent, successPercent }) => perfectPercent - successPercent);
  return {
    'success %': rounded(mean(of('successPercent'))),
    'perfect %': rounded(mean(of('perfectPercent'))),
    'points behind': rounded(mean(gaps)),
    'on the worst day': rounded(Math.max(...gaps)),
    'orders to leave': rounded(mean(of('sentUntilLeft'))),
    'at most': Math.max(...of('sentUntilLeft')),
    'cost ¥': rounded(mean(of('costFen')) / 100),
  };
}

console.table(
  Object.fromEntries(['listed', 'cheapest', 'best'].map((routing) => [routing, measure(routing)])),
);
