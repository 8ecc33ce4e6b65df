# budan's configuration. Settings that are commented out show their defaults.
# A value may read the environment, as in ${NAME}. Paths are relative to this file.

database: sqlite:data/budan.db # or mysql://user:password@host:3306/budan
# Lets budan notice a restored database. Keep it out of backups, and in a container on a volume.
# stateFolder: /var/lib/budan # by default ~/.local/state/budan
listen: 127.0.0.1:8080 # platforms, suppliers and apps call this port
admin:
  listen: 127.0.0.1:8081 # the console, the admin API and /metrics
  token: ${BUDAN_ADMIN_TOKEN} # signs in to the console
  # operators: # so that the history says who acted
  #   on-call: { token: '${ON_CALL_TOKEN}', access: full }
  #   support: { token: '${SUPPORT_TOKEN}', access: read-only }

cardKey: ${BUDAN_CARD_KEY} # encrypts card codes; keep a copy of it apart from your backups

# timezone: Asia/Shanghai
# language: en # or zh, for reasons and alerts
# proxy: http://10.0.0.5:3128 # off unless set; for all calls out
# phoneData: ./phone.dat # off unless set; for routing by province
# threads: 1
# orderDeadline: 2h
# whenExhausted: fail # or park, to leave an order that no supplier took to a person
# jobs:
#   retry-failed-orders: { every: 1s }
#   retry-messages: { every: 1s }
#   check-balances: { every: 5m }
# retry:
#   recharge: { delay: 1m, multiplier: 1, maxRetries: 4 }
#   check: { delay: 5s, multiplier: 2, maxDelay: 5m, maxRetries: 300 }
#   callback: { delay: 5s, multiplier: 2, maxDelay: 1h, maxRetries: 80 }
#   message: { delay: 2m, multiplier: 2, maxRetries: 3 }

# Off unless set.
# alerts: { webhookUrl: 'http://127.0.0.1:9300/alerts' }
# retention: { history: 180d, messages: 30d, statements: 400d }
# xxlJob: { adminUrl: 'http://127.0.0.1:8088/xxl-job-admin', accessToken: '${XXL_JOB_TOKEN}' }

# Where orders come from.
platforms:
  shop:
    type: http
    token: ${SHOP_TOKEN} # the shop sends it with each order
    callbackUrl: http://127.0.0.1:9000/budan-callback # where the shop hears the result
    signingSecret: ${SHOP_SIGNING_SECRET}
  # pdd:
  #   type: pinduoduo
  #   mctNo: ${PDD_MCT_NO}
  #   secret: ${PDD_SECRET}
  #   gatewayUrl: https://gw-api.pinduoduo.com/api/router
  #   clientId: ${PDD_CLIENT_ID}
  #   clientSecret: ${PDD_CLIENT_SECRET}
  #   accessToken: ${PDD_ACCESS_TOKEN}
  #   refreshToken: ${PDD_REFRESH_TOKEN} # lets budan renew the access token
  # dy:
  #   type: douyin
  #   appKey: ${DOUYIN_APP_KEY}
  #   appSecret: ${DOUYIN_APP_SECRET}
  #   shopId: ${DOUYIN_SHOP_ID}
  #   gatewayUrl: https://openapi-fxg.jinritemai.com
  # jd:
  #   type: jd-game-card # or jd-general-trade, with vendorId in place of customerId
  #   customerId: ${JD_CUSTOMER_ID}
  #   secret: ${JD_SECRET}
  #   callbackUrl: https://card.jd.com/api/gameApi.action
  #   cardCallbackUrl: https://card.jd.com/api/cardApi.action # only to sell card codes

# Who fulfils them. There are also the types fulu and kasushou, and custom for any other vendor.
suppliers:
  own:
    type: http
    baseUrl: http://127.0.0.1:9100
    token: ${OWN_TOKEN} # budan sends it with each request
    deduplicates: false # true only if it never runs one request id twice
  # juhe:
  #   type: juhe
  #   baseUrl: https://op.juhe.cn/ofpay/mobile
  #   openId: ${JUHE_OPEN_ID}
  #   key: ${JUHE_KEY}
  #   lowBalanceYuan: 1000
  # jisu:
  #   type: jisuapi
  #   baseUrl: https://api.jisuapi.com/mobilerecharge
  #   appKey: ${JISU_APP_KEY}
  #   appSecret: ${JISU_APP_SECRET}
  # shelf: { type: stock, lowStock: 20 } # your own card codes, from `budan cards import`

# What is sold.
products:
  phone-50:
    faceValueYuan: 50
    priceYuan: 49.80 # an order that says it pays less than half of this is parked
    # minPriceYuan: 49 # off unless set; refuses an order that pays less, in place of that rule
    suppliers: [own] # in order of preference
    # platformCodes: { pdd: [SKU1, '50'] } # default: the product's name
    # supplierCodes: { own: P50 } # default: the product's name
    # limits: { quantity: 1, ordersPerAccountPerDay: 3 } # off unless set
  # phone-100:
  #   faceValueYuan: 100
  #   priceYuan: 99.60
  #   routing: cheapest # or best; by default, listed
  #   suppliers:
  #     - { name: juhe, costYuan: 98.40, carriers: [mobile, unicom] }
  #     - { name: own, costYuan: 99.10 }
  # gift-100: { delivers: cards, priceYuan: 99, suppliers: [shelf] }

# Your own apps, which send each other messages and record their calls.
# apps:
#   crm: # pulls
#     token: ${CRM_TOKEN}
#     topics: [invoice.created]
#   erp: # is pushed to
#     token: ${ERP_TOKEN}
#     webhookUrl: http://127.0.0.1:9200/budan
#     signingSecret: ${ERP_SIGNING_SECRET}
