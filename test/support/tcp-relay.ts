import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { afterTest } from './cleanup.ts';

/** Stands between budan and its MySQL server, where the network would. */
export class TcpRelay {
  url;
  /** Once, cuts the connection when the commit of a statement that matches has been carried out. */
  loseAckOf: RegExp | undefined;
  #isSilent = false;
  #links = new Set<{ isSilent: boolean; cut: () => void }>();

  static async to(databaseUrl: string) {
    const relay = new TcpRelay();
    const target = new URL(databaseUrl);
    const server = createServer((client) =>
      relay.#link(client, connect(Number(target.port || 3306), target.hostname)),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    afterTest(() => {
      server.close();
      for (const link of relay.#links) link.cut();
    });
    relay.url = Object.assign(new URL(databaseUrl), { host: `127.0.0.1:${server.address().port}` }).href;
    return relay;
  }

  /** Connections that have gone silent stay so, as when a firewall forgets them. */
  setSilent(isSilent: boolean) {
    this.#isSilent = isSilent;
    for (const link of this.#links) link.isSilent ||= isSilent;
  }

  #link(client, server) {
    const link = {
      isSilent: this.#isSilent,
      cut: () => [client, server].forEach((socket) => socket.destroy()),
    };
    let stage = 'passing';
    this.#links.add(link);
    client.on('data', (bytes) => {
      if (this.loseAckOf?.test(String(bytes))) [stage, this.loseAckOf] = ['marked', undefined];
      if (stage === 'marked' && String(bytes).endsWith('commit')) stage = 'committing';
      if (!link.isSilent) server.write(bytes);
    });
    server.on('data', (bytes) =>
      stage === 'committing' ? link.cut() : link.isSilent || client.write(bytes),
    );
    client.on('error', link.cut).on('close', link.cut);
    server.on('error', () => undefined).on('close', () => link.isSilent || link.cut());
  }
}
