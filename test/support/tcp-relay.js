import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** Stands between budan and its MySQL server, where the network would. */
export class TcpRelay {
  url;
  /** Once, cuts the client off while the server carries out the commit of a statement that matches. */
  loseAckOf;
  /** Rewrites what the client sends. The length must stay. */
  toServer = (text) => text;
  /** How late the server's answers arrive. */
  delayMs = 0;
  #server;
  #isSilent = false;
  #links = new Set();

  static async to(databaseUrl) {
    const relay = new TcpRelay();
    const target = new URL(databaseUrl);
    const server = createServer({ noDelay: true }, (client) =>
      relay.#link(client, connect(Number(target.port || 3306), target.hostname).setNoDelay(true)),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    relay.#server = server;
    relay.url = Object.assign(new URL(databaseUrl), { host: `127.0.0.1:${server.address().port}` }).href;
    return relay;
  }

  close() {
    this.#server.close();
    for (const link of this.#links) link.cut();
  }

  /** Connections that have gone silent stay so, as when a firewall forgets them. */
  setSilent(isSilent) {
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
      if (!link.isSilent) server.write(this.toServer(bytes.toString('latin1')), 'latin1');
    });
    server.on('data', (bytes) => {
      if (stage === 'committing') {
        link.isSilent = true;
        client.destroy();
      }
      if (link.isSilent) return;
      if (this.delayMs > 0) setTimeout(() => client.write(bytes), this.delayMs);
      else client.write(bytes);
    });
    // Through a silent link, the server does not even learn that the client has gone.
    client.on('error', () => undefined).on('close', () => link.isSilent || link.cut());
    server.on('error', () => undefined).on('close', () => link.isSilent || link.cut());
  }
}
