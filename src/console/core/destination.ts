import type { DestinationStatus, Overview, Trouble } from '../../domain/views/status.js';
import { word } from './language.js';

/** `supplier:juhe` is of the kind `supplier`, and has the name `juhe`. */
export function partsOf(destination: string): { kind: string; name: string } {
  const [kind = '', name = ''] = destination.split(':');
  return { kind, name };
}

export function statusAt(
  { destinations }: Overview,
  kind: string,
  name: string | null,
): DestinationStatus | undefined {
  return destinations.find(({ destination }) => destination === `${kind}:${name ?? ''}`);
}

/** With null, those of no destination. */
export function troublesAt({ troubles }: Overview, destination: string | null): Trouble[] {
  return troubles.filter(({ page }) => new URLSearchParams(page).get('destination') === destination);
}

export function describeDestination(destination: string): string {
  const { kind, name } = partsOf(destination);
  return `${word(kind)} ${name}`;
}
