// The configuration that the format 1 fixtures were written under, and are opened under.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** `own` and `spare` are the sandbox's HTTP suppliers; `spare` de-duplicates. */
export function format1Settings(folder, { shop, own, spare, webhookUrl }) {
  return {
    platforms: { shop: shop.settings },
    suppliers: { own: asModule(own, folder), spare: asModule(spare, folder) },
    products: {
      vip: { priceYuan: 50, suppliers: ['own'] },
      gift: { priceYuan: 50, suppliers: ['spare'] },
      scarce: { priceYuan: 50, suppliers: ['own'], whenExhausted: 'park' },
    },
    apps: {
      shop: { token: 'shop-app-token' },
      crm: { token: 'crm-app-token' },
      erp: { token: 'erp-app-token', webhookUrl, signingSecret: 'whsec_YXBwLXNpZ25pbmctc2VjcmV0' },
    },
  };
}

/** An `http` supplier's identity has its port in it, and a module's only the name of its file. */
function asModule({ name, settings: { baseUrl, token, deduplicates } }, folder) {
  const path = `./${name}.mjs`;
  writeFileSync(
    join(folder, path),
    `const headers = { authorization: 'Bearer ${token}' };
    const call = async (path, options) => (await fetch('${baseUrl}' + path, { headers, ...options })).json();
    export default {
      charge: (request) => call('/charges', { method: 'POST', body: JSON.stringify(request) }),
      query: ({ requestId }) => call('/charges/' + requestId),
      balance: async () => 123456,
    };`,
  );
  return { type: 'module', path, deduplicates };
}
