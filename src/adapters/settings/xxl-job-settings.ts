import { z } from 'zod';
import { commaSeparated, oneOrMany } from '../../lib/input/fields.js';
import { address, baseUrl, bearerToken, proxyUrl, secretList, text } from '../../lib/input/setting-fields.js';

const ANY_HOST = ['0.0.0.0', '::'];

const adminUrl = z.preprocess((value) => (typeof value === 'string' ? value.trim() : value), baseUrl);
const accessToken = bearerToken.refine(
  (token) => token !== 'default_token',
  'must be one of your own, since everybody knows this one',
);

export const xxlJobSettings = z
  .strictObject({
    adminUrl: commaSeparated(oneOrMany(adminUrl)),
    accessToken: secretList(accessToken),
    appName: text.default('budan'),
    listen: address.prefault('127.0.0.1:9999'),
    url: baseUrl.optional(),
    proxy: proxyUrl.optional(),
  })
  .refine(({ listen, url }) => url !== undefined || !ANY_HOST.includes(listen.host), {
    path: ['url'],
    error: 'is required when listening on every address, so that the admin knows which to call',
  });
export type XxlJobSettings = z.output<typeof xxlJobSettings>;
