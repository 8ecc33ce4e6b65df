import { z } from 'zod';
import { baseUrl, destinationSettings, secretList, text } from '../../lib/input/setting-fields.js';

export const douyinSettings = z.strictObject({
  type: z.literal('douyin'),
  appKey: text,
  appSecret: secretList(),
  shopId: text,
  gatewayUrl: baseUrl,
  ...destinationSettings,
});

export type DouyinSettings = z.output<typeof douyinSettings>;
