import { expect, test } from '@jest/globals';
import { describeEachDatabase } from '../support/databases.ts';
import { eventually, latch, times } from '../support/waiting.ts';
import { orderNumber, shortLease, World } from '../support/world.ts';

/** A node with five sends in flight, which the supplier answers when it is told to. */
async function nodeMidCall(settings) {
  const world = await World.create(settings);
  const answering = latch();
  world.suppliers.own.script = () => answering.opened;
  const node = await world.serveInProcessOfItsOwn();
  await Promise.all(times(5, (index) => world.place(orderNumber(index))));
  await eventually(() => expect(world.suppliers.own.calls).toHaveLength(5));
  return { world, node, answer: answering.open };
}

describeEachDatabase('a node', (newDatabase) => {
  test('that gets SIGTERM with calls in flight records their answers, starts no more, and exits with 0', async () => {
    const { world, node, answer } = await nodeMidCall({ database: await newDatabase() });
    node.child.kill('SIGTERM');
    await eventually(() => expect(fetch(`${node.url}/healthz`)).rejects.toThrow());
    answer();
    const { code, stdout } = await node.ended;
    expect([code, JSON.parse(stdout.trimEnd().split('\n').at(-1)).msg]).toEqual([0, 'stopped']);
    await world.untilAll(5, { status: 'CHARGED', inFlight: false });

    await world.serve();
    await world.expectCleanLedger({ succeeded: 5 });
    expect(await world.order('N0')).toMatchObject({ retryCount: 0 });
  });

  test('that gets SIGKILL has its orders resumed when the lease ends, by asking before acting', async () => {
    const { world, node, answer } = await nodeMidCall({
      database: await newDatabase(),
      ...shortLease(4000),
      retry: { check: { delay: '1h' } },
    });
    node.child.kill('SIGKILL');
    await node.ended;
    answer();
    await world.serve();
    await world.expectCleanLedger({ succeeded: 5 });
    expect(await world.order('N0')).toMatchObject({
      story: ['send lost', 'query charged', 'callback delivered'],
      retryCount: 1,
    });
  });
});

describeEachDatabase('a node that is frozen past its lease', (newDatabase) => {
  test('changes nothing when it wakes, and what it heard is kept as too late', async () => {
    const { world, node, answer } = await nodeMidCall({ database: await newDatabase(), ...shortLease(4000) });
    await world.untilAll(5, { inFlight: true });
    node.child.kill('SIGSTOP');
    answer();
    await world.serve();
    await world.untilAll(5, { status: 'CHARGED_NOTIFIED' });
    node.child.kill('SIGCONT');

    await world.until('N0', {
      status: 'CHARGED_NOTIFIED',
      history: [{}, {}, {}, { event: 'send', isLate: true }],
    });
    await world.expectCleanLedger({ succeeded: 5 });
    expect(world.platforms.shop.calls).toHaveLength(5);
  });
});
