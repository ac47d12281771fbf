weir_test(fetch SOURCES ../transport/certificates.c USES weir::http_client)
