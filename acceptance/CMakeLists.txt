add_subdirectory(simulator)
add_subdirectory(harness)

steady_test(cli_test LABEL cli LINKS steady_harness
  SOURCES backup_test.cc lifecycle_test.cc plugin_test.cc)
steady_test(upstream_test LABEL upstream LINKS steady_harness SOURCES upstream_test.cc)
