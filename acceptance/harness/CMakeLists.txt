add_library(steady_harness STATIC kinds.cc process.cc workspace.cc)
target_compile_options(steady_harness PRIVATE -O0)
target_compile_definitions(steady_harness PUBLIC
  STEADY_SOURCE_DIR="${PROJECT_SOURCE_DIR}" STEADY_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(steady_harness PUBLIC steady_simulator GTest::gtest)

add_library(steady_in_process STATIC in_process.cc)
target_link_libraries(steady_in_process PUBLIC steady_harness steady_resources steady_fake_clock)
