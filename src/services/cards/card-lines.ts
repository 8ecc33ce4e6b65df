import { readCardFile, type CardFile, type CardLine } from '../../adapters/cards/card-file.js';
import type { NewCard } from '../../adapters/cards/card-keys.js';
import { CardIndex } from '../../adapters/store/cards/card-rows.js';
import { chunksOf } from '../../lib/pages.js';
import { InputError } from '../../lib/reasons/errors.js';
import type { Reason } from '../../lib/reasons/reason.js';
import { systemClock } from '../../lib/time/clock.js';
import type { CardVault } from './card-vault.js';

const LINES_NAMED = 20;
/** Encrypting more at once would hold up an acknowledgement. */
const SEALED_PER_TURN = 200;

export type ListedCard = NewCard & { line: number };

export async function sealFile(vault: CardVault, file: CardFile): Promise<ListedCard[]> {
  return sealLines(vault, (await readCardFile(file, { forSale: false })).lines);
}

export async function sealLines(vault: CardVault, lines: CardLine[]): Promise<ListedCard[]> {
  const cards: ListedCard[] = [];
  for (const chunk of chunksOf(lines, SEALED_PER_TURN)) {
    cards.push(...chunk.map(({ line, card }) => ({ ...vault.seal(card), line })));
    await systemClock.nextTurn();
  }
  return cards;
}

export function refuseRepeats(cards: ListedCard[], { name }: CardFile): void {
  const seen = new CardIndex<number>();
  const repeats: Reason[] = [];
  for (const card of cards) {
    const first = seen.find(card);
    if (first === undefined) seen.add(card.fingerprints[0], card.line);
    else repeats.push({ code: 'line-repeats', line: card.line, first });
  }
  if (repeats.length > 0)
    throw new InputError({
      code: 'in-file',
      name,
      cause: { code: 'card-lines-repeat', lines: listOf(repeats) },
    });
}

/** `positions` are in `cards`. */
export function refuseHeld(positions: number[], cards: ListedCard[], { name }: CardFile): void {
  const lines = positions.map((position): Reason => ({
    code: 'line-number',
    line: cards[position]?.line ?? 0,
  }));
  if (lines.length > 0)
    throw new InputError({ code: 'in-file', name, cause: { code: 'card-lines-held', lines: listOf(lines) } });
}

function listOf(items: Reason[]): Reason {
  const lines = items
    .slice(0, LINES_NAMED)
    .reduceRight((rest, first) => ({ code: 'line-list', first, rest }));
  const more = items.length - LINES_NAMED;
  return more > 0 ? { code: 'more-lines', lines, more } : lines;
}

export function listed(items: (string | number)[]): string {
  const more = items.length - LINES_NAMED;
  return items.slice(0, LINES_NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
