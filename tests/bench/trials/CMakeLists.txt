# Programs that put Weir in hard conditions, for the overload, scale and network suites.
foreach(name crowd flood outage worker)
    add_executable(bench-${name} ${name}.c)
    target_link_libraries(bench-${name} PRIVATE bench_orders)
endforeach()
