steady_test(samples_test LABEL samples SOURCES product_test.cc simulator_test.cc
  LINKS steady_in_process)
target_compile_definitions(samples_test PRIVATE STEADY_SAMPLES_DIR="${STEADY_SAMPLES_DIR}")
