import { CALL_PHRASES } from './call-phrases.js';
import { FIELDS, RULES } from './input-phrases.js';
import { Phrasebook } from './phrasebook.js';
import type { Language } from './terms.js';

/** By the format that a reason's placeholder names. */
const PHRASEBOOKS = {
  phrase: CALL_PHRASES,
  rule: RULES,
  field: FIELDS,
  actor: new Phrasebook({ schedule: '定时任务', 'an operator': '操作员' }),
  party: new Phrasebook({
    everything: '全部',
    'supplier {name} for {part}': '供应商 {name}（{part}）',
    'supplier {name}': '供应商 {name}',
    'platform {name}': '平台 {name}',
    'app {name}': '应用 {name}',
  }),
};

export type PhraseKind = keyof typeof PHRASEBOOKS;

export function isPhraseKind(format: string): format is PhraseKind {
  return Object.hasOwn(PHRASEBOOKS, format);
}

export function phraseIn(language: Language, kind: PhraseKind, text: string): string {
  return language === 'zh' ? PHRASEBOOKS[kind].inChinese(text) : text;
}
