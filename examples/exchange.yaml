# Needs no model, only the practice shop, which docs/guides/set-up.md starts. Then, as an admin:
#   forge secrets set SHOP_CLIENT_SECRET --host 127.0.0.1:4800   # practice-secret
#   forge apply examples/exchange.yaml
#   forge run exchange
# Reject the approval, and the shop's ledger shows that the reservation was taken back.
kind: credential
name: warehouse-login
grant: clientCredentials
tokenUrl: http://127.0.0.1:4800/token
clientId: forge
clientSecret: { secret: SHOP_CLIENT_SECRET }
hosts: ['127.0.0.1:4800']
---
kind: workflow
name: exchange
title: Exchange an item
description: Reserves a replacement and ships it once you approve. If you say no, it releases it again. Needs the guides' practice shop.
variables:
  order: { description: "One of the shop's orders, 1001 to 1007", default: '1004' }
labels: { order: '{{order}}' }
steps:
  - id: lookup
    description: Look the order up
    http: { url: 'http://127.0.0.1:4800/orders/{{order}}', auth: warehouse-login }

  - id: reserve
    description: Set a replacement aside
    http: { method: POST, url: 'http://127.0.0.1:4800/orders/{{order}}/reservation', auth: warehouse-login }
    undo:
      http:
        { method: DELETE, url: 'http://127.0.0.1:4800/orders/{{order}}/reservation', auth: warehouse-login }

  - id: ship
    description: Send it, once a person agrees
    approval: { message: 'Send a new {{steps.lookup.body.item}} for order {{order}}?', timeout: 2d }
    http: { method: POST, url: 'http://127.0.0.1:4800/orders/{{order}}/shipments', auth: warehouse-login }
