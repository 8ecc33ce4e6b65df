import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './processes.ts';

export const MANUAL = [
  'README.md',
  'README.zh-CN.md',
  ...readdirSync(join(ROOT, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export const WALKTHROUGHS = ['docs/walkthrough.md', 'docs/zh/walkthrough.md'];

const FENCED = /^( *)```(\w*)\n([^]*?)^\1```/gm;

export function pageText(page: string) {
  return readFileSync(join(ROOT, page), 'utf8');
}

/** Also those in a list, without its indentation. */
export function blocksIn(text: string) {
  return [...text.matchAll(FENCED)].map(({ 1: indent, 2: language, 3: code, index }) => ({
    language,
    code: code.replace(new RegExp(`^${indent}`, 'gm'), ''),
    followsBlock: text.slice(0, index).trimEnd().endsWith('```'),
  }));
}

export function codeBlocks(page: string, language: string) {
  return blocksIn(pageText(page))
    .filter((block) => block.language === language)
    .map(({ code }) => code);
}

export function proseOf(page: string) {
  return pageText(page).replace(FENCED, '');
}
