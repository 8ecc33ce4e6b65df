// The group robots of DingTalk, WeCom and Feishu: what each takes, and how it says no.
import { createHmac } from 'node:crypto';

export interface RobotPost {
  url: string;
  secret: string | undefined;
  text: string;
  now: number;
}

export interface ChatRobot {
  hosts: string[];
  maxTextBytes: number;
  request(post: RobotPost): { url: string; body: object };
  /** The fields of an answer that may hold its code. Only 0 is success. */
  codeFields: string[];
  /** The codes for "too fast", and how long to stay away after one. */
  throttled: { codes: number[]; waitMs: number };
  /** The codes that blame the text. The same text would be refused again. */
  textRefused: number[];
}

/** For a body of at most 20,000 bytes. JSON may double the text, and the rest of the body is short. */
const TEXT_BYTES_IN_20_KB = 9000;

export const CHAT_ROBOTS = {
  dingtalk: {
    hosts: ['oapi.dingtalk.com'],
    maxTextBytes: TEXT_BYTES_IN_20_KB,
    request({ url, secret, text, now }) {
      const signed = new URL(url);
      if (secret !== undefined) {
        signed.searchParams.set('timestamp', String(now));
        signed.searchParams.set('sign', hmac(secret, `${now}\n${secret}`));
      }
      return { url: signed.href, body: { msgtype: 'text', text: { content: text } } };
    },
    codeFields: ['errcode'],
    throttled: { codes: [410100, 130101], waitMs: 600_000 },
    textRefused: [460101, 430101, 430102, 430103, 430104],
  },
  wecom: {
    hosts: ['qyapi.weixin.qq.com'],
    maxTextBytes: 2048,
    request: ({ url, text }) => ({ url, body: { msgtype: 'text', text: { content: text } } }),
    codeFields: ['errcode'],
    throttled: { codes: [45009], waitMs: 60_000 },
    textRefused: [40058],
  },
  feishu: {
    hosts: ['open.feishu.cn', 'open.larksuite.com'],
    maxTextBytes: TEXT_BYTES_IN_20_KB,
    request({ url, secret, text, now }) {
      const timestamp = String(Math.floor(now / 1000));
      const signature = secret === undefined ? {} : { timestamp, sign: hmac(`${timestamp}\n${secret}`, '') };
      return { url, body: { ...signature, msg_type: 'text', content: { text } } };
    },
    codeFields: ['code', 'StatusCode'],
    throttled: { codes: [11232], waitMs: 60_000 },
    textRefused: [9499],
  },
} satisfies Record<string, ChatRobot>;

export type AlertFormat = keyof typeof CHAT_ROBOTS | 'json';

export function formatOfUrl(url: string): AlertFormat {
  const host = URL.parse(url)?.hostname ?? '';
  const names = Object.keys(CHAT_ROBOTS) as (keyof typeof CHAT_ROBOTS)[];
  return names.find((name) => CHAT_ROBOTS[name].hosts.includes(host)) ?? 'json';
}

/** Undefined if the answer is not JSON, or has no code. */
export function codeIn(answer: string, fields: string[]): number | undefined {
  try {
    const parsed = JSON.parse(answer) as Record<string, unknown>;
    return fields.map((field) => parsed[field]).find((code) => typeof code === 'number');
  } catch {
    return undefined;
  }
}

export interface Line {
  text: string;
  link?: string;
}

export function withLink({ text, link }: Line): string {
  return link === undefined ? text : `${text} ${link}`;
}

/** One message with as many of the lines as fit. A line that is too long by itself is cut, and keeps its link. */
export function packLines(lines: Line[], maxBytes: number): { text: string; count: number } {
  const [first = '', ...rest] = lines.map(({ text, link }) => {
    const room = maxBytes - Buffer.byteLength(withLink({ text: '', link }));
    return withLink({ text: cutToBytes(withoutMentions(text), room), link });
  });
  const packed = { text: first, count: 1 };
  for (const line of rest) {
    if (Buffer.byteLength(`${packed.text}\n${line}`) > maxBytes) break;
    packed.text += `\n${line}`;
    packed.count++;
  }
  return packed;
}

/** A line quotes suppliers, and a robot reads `<at …>` or `<@name>` in plain text as a mention. */
function withoutMentions(line: string): string {
  return line
    .replaceAll('<', '＜')
    .replace(/\p{Cc}/gu, ' ')
    .toWellFormed();
}

function cutToBytes(line: string, maxBytes: number): string {
  if (Buffer.byteLength(line) <= maxBytes) return line;
  // encodeInto writes only whole characters.
  const { read } = new TextEncoder().encodeInto(line, new Uint8Array(maxBytes - Buffer.byteLength('…')));
  return `${line.slice(0, read)}…`;
}

function hmac(key: string, text: string): string {
  return createHmac('sha256', key).update(text).digest('base64');
}
