weir_library(transport DIRS rsocket USES weir_framework)
