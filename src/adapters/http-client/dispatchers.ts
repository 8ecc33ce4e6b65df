import type * as Undici from 'undici';
import { proxyCredentials } from './proxy.js';

/** Each call has a deadline of its own. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };
/** A proxy may send a request of any other method again, if its connection to the vendor breaks. */
const NEVER_REPEATED = ['POST', 'PATCH'];

/** A thread's connections: the direct ones, and those through each proxy. */
export class Dispatchers {
  private readonly direct: Undici.Dispatcher;
  private readonly proxied = new Map<string, Undici.Dispatcher>();

  constructor(private readonly undici: typeof Undici) {
    this.direct = new undici.Agent(NO_TIMEOUTS);
  }

  /**
   * A stock Squid opens tunnels only to port 443, so plain http is handed to the proxy to forward.
   * But it may repeat a GET that it forwards, and some suppliers charge by GET: that needs a tunnel.
   */
  for(proxy: string | undefined, request: { method: string; isReadOnly?: boolean }): Undici.Dispatcher {
    if (proxy === undefined) return this.direct;
    const proxyTunnel = !request.isReadOnly && !NEVER_REPEATED.includes(request.method);
    const key = `${String(proxyTunnel)} ${proxy}`;
    const dispatcher = this.proxied.get(key) ?? this.connect(proxy, proxyTunnel);
    this.proxied.set(key, dispatcher);
    return dispatcher;
  }

  /** Sends this thread's `fetch` the same way. */
  routeFetch(proxy: string | undefined): void {
    if (proxy === undefined) return;
    const dispatcher = new this.undici.Dispatcher();
    dispatcher.dispatch = (request, handler) => this.for(proxy, request).dispatch(request, handler);
    this.undici.setGlobalDispatcher(dispatcher);
  }

  /** An https request is tunnelled whatever `proxyTunnel` says. */
  private connect(proxy: string, proxyTunnel: boolean): Undici.Dispatcher {
    const credentials = proxyCredentials(proxy);
    return new this.undici.ProxyAgent({
      uri: new URL(proxy).origin,
      token: credentials && `Basic ${credentials}`,
      // A cached answer to a query would be an old one.
      headers: { 'cache-control': 'no-cache, no-store' },
      proxyTunnel,
      ...NO_TIMEOUTS,
    });
  }
}
