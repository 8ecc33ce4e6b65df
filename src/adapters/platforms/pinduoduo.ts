import { z } from 'zod';
import { httpUrl, secretList, text } from '../../lib/input/setting-fields.js';
import { timeBound } from '../../lib/time/zoned-time.js';
import { billSettingsWith } from '../statements/bill-settings.js';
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
  // The words under 账务类型 vary for one code, so the codes that begin 业务描述 decide.
  statement: billSettingsWith({
    columns: { outOrderId: ['商户订单号', '商品订单号'], type: ['业务描述'] },
    types: {
      income: ['0010002*', '0010005*'],
      refund: ['0020002*', '0020005*'],
      fee: ['0030001*', '0030002*'],
      other: ['0040*', '0070004*', '0080001*'],
    },
  }),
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
