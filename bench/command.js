import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { BUDAN } from './systems.js';

/** A peak that is polled for misses the last moments, and the process is gone by the time it has ended. */
const REPORT_PEAK = `data:text/javascript,
  import { writeSync } from 'node:fs';
  import { isMainThread } from 'node:worker_threads';
  if (isMainThread) process.on('exit', () => writeSync(3, String(process.resourceUsage().maxRSS)));`;
/** On Linux a child's peak begins at the size of the process that forked it, so a small shell forks it. */
const FROM_A_SHELL = ['-c', '"$@"; exit', 'sh', process.execPath, '--import', REPORT_PEAK];

/** Runs a command with `--json`, and resolves to what it printed and what it took. */
export async function measureCommand(configFile, ...args) {
  const startedAt = performance.now();
  const child = spawn('sh', [...FROM_A_SHELL, BUDAN, ...args, '--json', '--config', configFile], {
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  const [output, errors, peakKib] = await Promise.all([
    ...child.stdio.slice(1).map(text),
    once(child, 'exit'),
  ]);
  return {
    output: output + errors,
    seconds: (performance.now() - startedAt) / 1000,
    megabytes: (Number(peakKib) * 1024) / 1e6,
  };
}
