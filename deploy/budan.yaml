# The configuration of both nodes of compose.yaml. Its secrets come from .env.
database: mysql://budan:${MYSQL_PASSWORD}@mysql:3306/budan
listen: 0.0.0.0:8080
admin:
  listen: 0.0.0.0:8081
  # publicUrl: https://console.example.com # for the links in alerts
  token: ${BUDAN_ADMIN_TOKEN}
cardKey: ${BUDAN_CARD_KEY}

# Put in your own; ../config/example.yaml shows how.
platforms: {}
suppliers: {}
products: {}
