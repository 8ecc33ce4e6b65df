// Where a phone number belongs. Numbers are ported, so what is looked up here is only a hint.
import { z } from 'zod';

export const CARRIERS = ['mobile', 'unicom', 'telecom', 'broadnet'] as const;
export type Carrier = (typeof CARRIERS)[number];

export interface Placement {
  carrier?: Carrier;
  province?: string;
}

/** Finds a number's province, by its short name. */
export type ProvinceLookup = (number: string) => string | undefined;

const NETWORKS: Record<Carrier, { name: string; own: string; virtual: string }> = {
  mobile: {
    name: '移动',
    own: '1340 1341 1342 1343 1344 1345 1346 1347 1348 135 136 137 138 139 147 150 151 152 157 158 159 172 178 182 183 184 187 188 195 197 198',
    virtual: '165 1703 1705 1706',
  },
  unicom: {
    name: '联通',
    own: '130 131 132 145 155 156 166 175 176 185 186 196',
    virtual: '167 171 1704 1707 1708 1709',
  },
  telecom: {
    name: '电信',
    own: '133 149 153 173 177 180 181 189 190 191 193 199',
    virtual: '162 1700 1701 1702',
  },
  broadnet: { name: '广电', own: '192', virtual: '' },
};

const PREFIXES = new Map(
  CARRIERS.flatMap((carrier) =>
    (['own', 'virtual'] as const).flatMap((kind) =>
      NETWORKS[carrier][kind]
        .split(' ')
        .map((prefix) => [prefix, { carrier, isVirtual: kind === 'virtual' }] as const),
    ),
  ),
);

export const PROVINCES = (
  '北京 天津 河北 山西 内蒙古 辽宁 吉林 黑龙江 上海 江苏 浙江 安徽 福建 江西 山东 河南 ' +
  '湖北 湖南 广东 广西 海南 重庆 四川 贵州 云南 西藏 陕西 甘肃 青海 宁夏 新疆'
).split(' ');

const MOBILE_NUMBER = /^1[3-9]\d{9}$/;

export function isMobileNumber(account: string): boolean {
  return MOBILE_NUMBER.test(account);
}

/** The network that issued a number. A virtual operator's number counts as its host network's. */
export function issuerOf(account: string): { carrier: Carrier; isVirtual: boolean } | undefined {
  if (!isMobileNumber(account)) return undefined;
  return PREFIXES.get(account.slice(0, 4)) ?? PREFIXES.get(account.slice(0, 3));
}

/** Takes `mobile`, `移动` and `中国移动` alike. */
export function carrierNamed(name: string): Carrier | undefined {
  const short = name.trim().toLowerCase().replace(/^中国/, '');
  return CARRIERS.find((carrier) => short === carrier || short === NETWORKS[carrier].name);
}

/** Takes `广西壮族自治区` for `广西`, and `内蒙` for `内蒙古`. No two provinces begin with the same two characters. */
export function provinceNamed(name: string): string | undefined {
  const start = name.trim().slice(0, 2);
  return start.length === 2 ? PROVINCES.find((province) => province.startsWith(start)) : undefined;
}

export const carrierName = z
  .string()
  .transform(carrierNamed)
  .pipe(z.enum(CARRIERS, `must be one of ${CARRIERS.join(', ')}`));

export const provinceName = z
  .string()
  .transform(provinceNamed)
  .pipe(z.string('must be a mainland province in Chinese, such as 广东'));
