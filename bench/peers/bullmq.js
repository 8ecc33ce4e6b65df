import { Queue, Worker } from 'bullmq';
import { callBack, charge, concurrency, store, takeOrders } from './service.js';

const connection = { host: '127.0.0.1', port: Number(store), enableAutoPipelining: true };

if (concurrency > 0) {
  const work = async (job) => {
    if (job.data.result) return callBack(job.data, job.data.result);
    const result = await charge(job.data);
    await job.updateData({ ...job.data, result });
    await callBack(job.data, result);
  };
  new Worker('orders', work, { connection, concurrency });
}

const queue = new Queue('orders', { connection });
await takeOrders((order) => queue.add('order', order, { jobId: order.outOrderId }));
