# weir up --file build/examples/gateway/weir.yaml
# curl http://127.0.0.1:7410/compare/ACME
services:
  north: { run: ./market, listen: "http://127.0.0.1:7411" }
  east: { run: ./market, listen: "http://127.0.0.1:7412" }
  west: { run: ./market, listen: "http://127.0.0.1:7413" }
  gateway:
    run: ./gateway
    needs: [north, east, west]
    listen: http://127.0.0.1:7410
    config:
      north: http://127.0.0.1:7411
      east: http://127.0.0.1:7412
      west: http://127.0.0.1:7413
