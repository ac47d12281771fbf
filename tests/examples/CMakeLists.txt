weir_test(checkout USES shop_protos NEEDS checkout)
weir_test(demo USES demo_protos NEEDS demo)
