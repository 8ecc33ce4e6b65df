import type { Carrier, Placement } from './placement.js';

/** Stops new requests to a part of one supplier. A field that is not given takes in every value. */
export interface PauseScope extends Placement {
  supplier: string;
  product?: string;
}

const KEY = /^supplier:([^/]+)\/([^/]*)\/([^/]*)\/(.*)$/s;

export function covers(
  scope: PauseScope,
  supplier: string,
  product: string,
  { carrier, province }: Placement,
): boolean {
  return (
    scope.supplier === supplier &&
    (scope.product ?? product) === product &&
    (scope.carrier ?? carrier) === carrier &&
    (scope.province ?? province) === province
  );
}

/** It is stored beside the pauses of whole destinations, under a name that none of them can have. */
export function pauseKeyOf({ supplier, carrier, province, product }: PauseScope): string {
  return [`supplier:${supplier}`, carrier, province, product].join('/');
}

export function scopeIn(key: string): PauseScope | undefined {
  const [, supplier, carrier, province, product] = KEY.exec(key) ?? [];
  if (supplier === undefined) return undefined;
  return {
    supplier,
    carrier: (carrier || undefined) as Carrier | undefined,
    province: province || undefined,
    product: product || undefined,
  };
}
