add_executable(steady-bench bench.cc rig.cc)
target_link_libraries(steady-bench PRIVATE steady_harness absl::str_format)
