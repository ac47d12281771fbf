add_library(double_click_detector STATIC detector.c)
target_include_directories(double_click_detector PUBLIC .)
target_link_libraries(double_click_detector PUBLIC weir::weir)

example_program(clicks USES double_click_detector)
