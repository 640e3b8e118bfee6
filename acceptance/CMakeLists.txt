add_subdirectory(simulator)
add_subdirectory(harness)
add_subdirectory(bench)
add_subdirectory(fuzz)
add_subdirectory(simulation)
if(STEADY_SAMPLES_DIR)
  add_subdirectory(samples)
endif()

steady_test(patience_test LABEL unit LINKS steady_in_process SOURCES patience_test.cc resumption_test.cc)
steady_test(contended_test LABEL contended LINKS steady_harness SOURCES workspaces_test.cc)
steady_test(cli_test LABEL cli LINKS steady_harness
  SOURCES azure_login_test.cc backend_test.cc backup_test.cc bad_reply_test.cc gallery_test.cc
          interruption_test.cc kusto_test.cc lifecycle_test.cc oci_login_test.cc ownership_test.cc
          plugin_test.cc pool_test.cc rotation_test.cc shapes_test.cc snapshot_test.cc)
steady_test(upstream_test LABEL upstream LINKS steady_harness
  SOURCES old_state_test.cc upstream_test.cc)
steady_test(distribution_test LABEL distribution LINKS steady_harness SOURCES distribution_test.cc)
target_compile_definitions(distribution_test PRIVATE STEADY_WERROR="${STEADY_WERROR}")

add_custom_target(sanitized-tests)
get_property(tests GLOBAL PROPERTY STEADY_SANITIZED_TESTS)
add_dependencies(sanitized-tests terraform-provider-steady ${tests})
