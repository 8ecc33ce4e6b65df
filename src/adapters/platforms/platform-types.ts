import type { z } from 'zod';
import { byType } from '../../lib/input/setting-fields.js';
import { douyin } from './douyin.js';
import { httpPlatform } from './http.js';
import { jdGameCard } from './jd-game-card.js';
import { jdGeneralTrade } from './jd-general-trade.js';
import { modulePlatform } from './module.js';
import { pinduoduo } from './pinduoduo.js';
import type { PlatformType } from './platform-type.js';

const PLATFORM_TYPES = {
  http: httpPlatform,
  pinduoduo,
  'jd-game-card': jdGameCard,
  'jd-general-trade': jdGeneralTrade,
  douyin,
  module: modulePlatform,
};

type Schema = (typeof PLATFORM_TYPES)[keyof typeof PLATFORM_TYPES]['settings'];
export type PlatformSettings = z.output<Schema>;
export const platformSettings = byType<Schema>(PLATFORM_TYPES);

export function platformTypeOf({ type }: PlatformSettings): PlatformType<PlatformSettings> {
  return PLATFORM_TYPES[type];
}
