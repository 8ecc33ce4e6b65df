import type { JSX } from 'preact';
import type { OrderView } from '../../domain/views/orders.js';
import { orderWord } from '../core/order-words.js';
import { Badge, toneOf } from './display.js';

export function OrderBadges({ status, reversal, parked, deliversCards }: OrderView): JSX.Element {
  const state = reversal ? 'reversed' : status;
  return (
    <>
      <Badge name={orderWord(state, deliversCards)} tone={toneOf(state)} />{' '}
      {parked && <Badge name="parked" />}
    </>
  );
}
