interface HasProxy {
  proxy?: string;
}

/** A destination's own setting wins over the one for all. */
export function proxyFor(destination: HasProxy | undefined, config: HasProxy): string | undefined {
  const proxy = destination?.proxy ?? config.proxy;
  return proxy === 'none' ? undefined : proxy;
}
