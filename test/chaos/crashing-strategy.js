import { rmSync } from 'node:fs';
import { join } from 'node:path';

let isDoomed = false;
const orderFile = join(process.env.CHAOS_FOLDER, 'crash-a-thread');

setInterval(() => {
  try {
    rmSync(orderFile);
    isDoomed = true;
  } catch {
    // No crash has been asked for, or another thread took it.
  }
}, 100).unref();

/** When asked to, ends its thread right after a call was made, with other calls in flight. */
export default ({ builtIn }) => ({
  async execute(task, call) {
    const answer = await builtIn.execute(task, call);
    if (isDoomed) process.exit(1);
    return answer;
  },
});
