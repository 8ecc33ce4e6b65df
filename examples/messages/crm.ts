// An app that uses the client: it sends a message, records a call and handles a redo task.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { Budan } from 'budan/client';

const budan = new Budan({ url: process.env.BUDAN_URL ?? '', token: 'example-crm-token' });

interface Contract {
  number: string;
  bankAccount: string;
}

class Contracts {
  /** Stands for the app's own database. */
  readonly statuses = new Map<string, string>();

  async sign(contract: Contract): Promise<void> {
    const { booked } = await this.book(contract);
    this.note(contract, booked);
  }

  @budan.recorded<Contracts, 'book'>({
    provider: 'erp',
    target: () => contracts,
    description: ({ number }) => `book contract ${number}`,
    redact: ['bankAccount'],
    isSuccess: ({ booked }) => booked,
    onResult({ succeeded }, contract) {
      this.note(contract, succeeded);
    },
  })
  async book(contract: Contract): Promise<{ booked: boolean }> {
    const response = await fetch(`${process.env.ERP_URL}/contracts`, {
      method: 'POST',
      body: JSON.stringify(contract),
    });
    return { booked: response.ok };
  }

  note({ number }: Contract, isBooked: boolean): void {
    this.statuses.set(number, isBooked ? 'booked' : 'not booked');
    console.log(`contract ${number} is ${this.statuses.get(number)}`);
  }
}

const contracts: Contracts = new Contracts();

budan.handle<{ month: string }>('build-report', async ({ month }, { attempt }) => {
  console.log(`building the report for ${month}, attempt ${attempt}`);
  await sleep(3000);
  console.log(`built the report for ${month}`);
});

const commands: Record<string, () => Promise<unknown>> = {
  invoice: () =>
    budan.send({
      id: 'invoice-1',
      topic: 'invoice.created',
      payload: { invoiceId: 9007199254740993n },
      retry: { delay: '300ms', multiplier: 3, maxRetries: 3 },
    }),
  sign: () => contracts.sign({ number: 'C-7', bankAccount: '6222000011112222' }),
  report: () => budan.redo('build-report', { month: '2026-03' }, undefined, { id: 'report-2026-03' }),
};

for await (const line of createInterface(process.stdin)) await commands[line]?.();
await budan.stop();
