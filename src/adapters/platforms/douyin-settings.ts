import { z } from 'zod';
import { baseUrl, secretList, text } from '../../lib/input/setting-fields.js';
import { commonSettings } from './platform-type.js';

export const douyinSettings = z.strictObject({
  type: z.literal('douyin'),
  appKey: text,
  appSecret: secretList(),
  shopId: text,
  gatewayUrl: baseUrl,
  ...commonSettings,
});

export type DouyinSettings = z.output<typeof douyinSettings>;
