import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { cannedServer } from './support/canned-server.ts';
import { temporaryFolder } from './support/cleanup.ts';
import { freePort } from './support/mysql-server.js';
import { blocksIn, pageText, WALKTHROUGHS } from './support/pages.ts';
import { launch, MAIN, runBudan } from './support/processes.ts';
import { eventually } from './support/waiting.ts';

async function withFreePorts(text: string) {
  const free = new Set();
  while (free.size < 4) free.add(await freePort());
  const [listen, admin, platform, supplier] = free;
  const ports = { 8080: listen, 8081: admin, 9001: platform, 9002: supplier };
  return text
    .replace(/(?<=127\.0\.0\.1:)\d+/g, (port) => ports[port])
    .replace(/^budan sandbox$/m, `$& --platform-port ${platform} --supplier-port ${supplier}`);
}

/** The lines that a page shows must come in that order. `…` stands for anything, and columns may be wider. */
function patternOf(shown: string) {
  const lines = shown
    .trim()
    .split('\n')
    .map((line) =>
      line
        .replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')
        .replace(/ +/g, ' +')
        .replaceAll('…', '.*'),
    );
  return new RegExp(lines.map((line) => `^${line}$`).join('[^]*'), 'm');
}

test.each(WALKTHROUGHS)('%s works as written, in an empty folder', async (page) => {
  const text = await withFreePorts(pageText(page));
  const [install, setPath, ...blocks] = blocksIn(text);
  const folder = temporaryFolder();
  expect(install.code).toContain('npm install ./budan-*.tgz');
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
  symlinkSync(MAIN, join(folder, 'node_modules/.bin/budan'));
  const inTerminal = (code) => launch('sh', ['-ec', setPath.code + code], { cwd: folder });
  const running = {};

  for (const [index, { language, code, followsBlock }] of blocks.entries()) {
    const next = blocks[index + 1];
    const shown = next?.language === 'text' && next.followsBlock ? patternOf(next.code) : /^/;
    const run = async () =>
      expect(await inTerminal(code).ended).toEqual({
        code: 0,
        stdout: expect.stringMatching(shown),
        stderr: expect.any(String),
      });
    const [, server] = /^budan (sandbox|serve)\b/.exec(code) ?? [];

    if (language === 'yaml') writeFileSync(join(folder, 'budan.yaml'), code);
    else if (server) {
      const { output } = (running[server] = inTerminal(`exec ${code}`));
      await eventually(() => expect(output.stdout).toMatch(server === 'serve' ? /listening/ : shown));
    } else if (language === 'sh') {
      // The sandbox prints a callback a moment before budan has stored its answer.
      await (code.startsWith('budan orders show') ? eventually(run) : run());
    } else if (!followsBlock)
      await eventually(() => expect(running.sandbox.output.stdout).toMatch(patternOf(code)));
  }

  const [, consoleUrl] = /<(http:\S+?)>/.exec(text);
  const headers = { authorization: `Bearer ${/`(\w+-token)`/.exec(text)[1]}` };
  expect((await fetch(consoleUrl)).headers.get('content-type')).toContain('text/html');
  await eventually(async () =>
    expect(await (await fetch(`${consoleUrl}/api/orders`, { headers })).json()).toMatchObject([
      { outOrderId: 'T1002', status: 'CHARGED_NOTIFIED' },
      { outOrderId: 'T1001', status: 'CHARGED_NOTIFIED' },
    ]),
  );
  for (const { child, ended } of [running.serve, running.sandbox]) {
    child.kill('SIGINT');
    expect(await ended).toMatchObject({ code: 0, stderr: '' });
  }
  expect(running.sandbox.output.stdout.match(/onlineorder/g)).toHaveLength(2);
  expect(running.sandbox.output.stdout).not.toMatch(/sandbox-(juhe-key|access-token)/);
});

test('the sandbox ends, and names the port, if one is taken', async () => {
  const { port } = new URL((await cannedServer('')).url);
  expect(await runBudan(['sandbox', '--platform-port', '0', '--supplier-port', port])).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(`already in use 127.0.0.1:${port}`),
  });
});
