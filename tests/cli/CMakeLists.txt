weir_test(command NEEDS weir)
