import { z } from 'zod';
import { httpUrl, secretList, text } from '../../lib/input/setting-fields.js';
import { timeBound } from '../../lib/time/zoned-time.js';
import { checkCredentials, notify, refreshAccessToken } from './pinduoduo-gateway.js';
import { orderHandlers } from './pinduoduo-orders.js';
import { commonSettings, type PlatformType } from './platform-type.js';

const settings = z.strictObject({
  type: z.literal('pinduoduo'),
  mctNo: text,
  secret: secretList(),
  gatewayUrl: httpUrl,
  clientId: text,
  clientSecret: text,
  accessToken: text,
  /** Pinduoduo's console shows China's time. */
  accessTokenExpiresAt: timeBound('Asia/Shanghai', 'start').optional(),
  refreshToken: text.optional(),
  ...commonSettings,
});

export const pinduoduo = {
  settings,
  secrets: ({ secret, clientSecret, accessToken, refreshToken = '' }) => [
    ...secret,
    clientSecret,
    accessToken,
    refreshToken,
  ],
  tokenSource: ({ clientId, mctNo, accessToken, accessTokenExpiresAt, refreshToken }) => ({
    account: `${clientId} ${mctNo}`,
    // With no expiry it is refreshed at once, which proves the refresh token and shows when the authorization ends.
    configured: { accessToken, refreshToken, expiresAt: refreshToken ? undefined : accessTokenExpiresAt },
  }),
  handlers: (settings, intake) => orderHandlers(settings, intake),
  connect: (settings) => ({
    notify: (result, call) => notify(settings, result, call.accessToken ?? settings.accessToken, call),
    checkCredentials: (call) => checkCredentials(settings, call.accessToken ?? settings.accessToken, call),
    ...(settings.refreshToken && {
      renewToken: (current, call) => refreshAccessToken(settings, current?.refreshToken, call),
    }),
  }),
} satisfies PlatformType<z.output<typeof settings>>;
