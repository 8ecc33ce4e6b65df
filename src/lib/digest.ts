import { hash } from 'node:crypto';

export function md5(text: string): string {
  return hash('md5', text);
}
