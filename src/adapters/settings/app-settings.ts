import { z } from 'zod';
import { label } from '../../domain/messages/message.js';
import {
  bearerToken,
  destinationSettings,
  httpUrl,
  secretList,
  type Secrets,
} from '../../lib/input/setting-fields.js';
import { signingSecret } from '../http-client/webhook.js';

const topics = z
  .preprocess(
    (value) => (typeof value === 'string' ? [value] : value),
    z.array(label, 'must be one topic or a list'),
  )
  .default([]);

const pushed = z.object({
  webhookUrl: httpUrl,
  signingSecret: secretList(signingSecret),
  ...destinationSettings,
});
export type PushSettings = z.output<typeof pushed>;

export interface AppSettings {
  token: Secrets;
  topics: string[];
  /** Absent if the app pulls. */
  push?: PushSettings;
}

export const appSettings: z.ZodType<AppSettings> = z
  .looseObject({ token: secretList(bearerToken), topics })
  .transform(({ token, topics, ...rest }, context) => {
    if (Object.keys(rest).length === 0) return { token, topics };
    const { data: push, error } = pushed.strict().safeParse(rest, {
      error: ({ input }) => (input === undefined ? 'is required' : undefined),
    });
    const misspelt = error?.issues.filter(({ code }) => code === 'unrecognized_keys') ?? [];
    for (const issue of misspelt.length > 0 ? misspelt : (error?.issues ?? []))
      context.addIssue({ ...issue });
    return { token, topics, push };
  });
