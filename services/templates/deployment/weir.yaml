my-app:
  run: build/bin/my-app
  needs: [my-app-prices]
my-app-prices:
  run: build/bin/my-app-prices
  replicas: 2
