my-app:
  run: build/bin/my-app
