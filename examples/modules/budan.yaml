# The paths are those of the compiled modules, beside this file.
platforms:
  mall:
    type: module
    path: ./platform.js
    options: { callbackUrl: '${MALL_URL}/result' }
    secrets: { key: '${MALL_KEY}' }
suppliers:
  coins:
    type: module
    path: ./supplier.js
    options: { baseUrl: '${COINS_URL}' }
    secrets: { key: '${COINS_KEY}' }
products:
  coins: { suppliers: [coins] }
strategies:
  RECEIVED: ./strategy.js
