import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { afterTest } from './cleanup.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const MAIN = `${ROOT}dist/bin/budan.js`;

export function launch(
  command: string,
  args: string[],
  { env = {}, cwd = ROOT, stdout = 'pipe', stderr = 'pipe' } = {},
) {
  const child = spawn(command, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', stdout, stderr],
  });
  const output = { stdout: '', stderr: '' };
  child.stdout?.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr?.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
  afterTest(() => child.kill('SIGKILL') && ended);
  return { child, output, ended };
}

export function launchBudan(args: string[], options?) {
  return launch(process.execPath, [MAIN, ...args], options);
}

export function runBudan(args: string[], options?) {
  return launchBudan(args, options).ended;
}
