# weir up --file build/examples/checkout/weir.yaml
# build/examples/checkout/buy tcp://127.0.0.1:7400 42
services:
  carts: { run: ./carts }
  catalog: { run: ./catalog, replicas: 2 }
  payments: { run: ./payments }
  shipping: { run: ./shipping }
  checkout:
    run: ./checkout
    needs: [carts, catalog, payments, shipping]
    listen: tcp://127.0.0.1:7400
