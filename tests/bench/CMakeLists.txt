if(WEIR_BENCH_PEERS)
    add_subdirectory(peers)
endif()
