# What `budan demo` runs on. The demo adds the database, the tokens, the card key, and the
# sandbox's platforms and suppliers. The waits are short, so that repairs can be watched.

stateFolder: state
listen: 127.0.0.1:0
jobs:
  retry-failed-orders: { every: 250ms }
retry:
  recharge: { delay: 500ms }
  check: { delay: 300ms, maxDelay: 1s }
  callback: { delay: 300ms, maxDelay: 500ms, maxRetries: 10 }
circuitBreaker: { pause: 2s }
quietPeriod: 3s

products:
  phone-50:
    faceValueYuan: 50
    priceYuan: 49.80
    minPriceYuan: 49
    suppliers: [juhe, jisu]
    platformCodes: { pdd: '50', jd: 100012, jd2: 100012 }
  phone-50-routed:
    faceValueYuan: 50
    priceYuan: 49.90
    routing: cheapest
    suppliers:
      - { name: fulu, carriers: [mobile], costYuan: 49.50 }
      - { name: fulu, carriers: [unicom], costYuan: 49.70 }
      - { name: own, carriers: [mobile], costYuan: 49.80 }
      - { name: own, carriers: [unicom], costYuan: 49.50 }
  card-50:
    delivers: cards
    priceYuan: 49.90
    suppliers: [own]
