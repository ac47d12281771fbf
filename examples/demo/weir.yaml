# sensor --ipc--> calibrate --tcp--> classify --ipc--> consumer
services:
  sensor:
    run: ./sensor
  calibrate:
    run: ./calibrate
    needs: [sensor]
    listen: tcp://127.0.0.1:0
  classify:
    run: ./classify
    needs: [calibrate]
  consumer:
    run: ./consumer
    needs: [classify, calibrate, sensor]  # it calls the first, and displays all
    main: true
