weir_test(rsocket_frame)
weir_test(rsocket_connection SOURCES rsocket_end.c)
weir_test(rsocket_stream SOURCES rsocket_end.c)
