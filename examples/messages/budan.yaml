database: ${DATABASE}
listen: 127.0.0.1:0
lease: 2s # short, so that the tour does not wait long for a killed consumer's message
jobs:
  retry-messages: { every: 100ms }

apps:
  crm:
    token: example-crm-token
  erp:
    token: example-erp-token
    topics: [invoice.created]
    webhookUrl: ${ERP_URL}/webhook
    signingSecret: ${ERP_SIGNING_SECRET}
    timeout: 1s
