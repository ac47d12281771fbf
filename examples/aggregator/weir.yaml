# weir up --file build/examples/aggregator/weir.yaml
# weir call tcp://127.0.0.1:7420 report.Aggregator.Summarize '{"customerId": 1, "currency": "USD"}'
services:
  customers: { run: ./customers }
  rates: { run: ./rates }
  aggregator:
    run: ./aggregator
    needs: [customers, rates]
    listen: tcp://127.0.0.1:7420
    config: { database: orders.db }
