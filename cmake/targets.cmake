# steady_library(NAME SOURCES ... LINKS ...): one folder of the product.
function(steady_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINKS" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES})
  target_link_libraries(${name} PUBLIC ${ARG_LINKS})
  set_property(GLOBAL APPEND PROPERTY STEADY_LIBRARIES ${name})
endfunction()

# steady_test(NAME [ALONE] LABEL ... SOURCES ... LINKS ...): a GoogleTest program, one CTest test per
# case. With ALONE, no other test runs beside them.
function(steady_test name)
  if(NOT STEADY_TESTS)
    return()
  endif()
  cmake_parse_arguments(ARG "ALONE" "LABEL" "SOURCES;LINKS" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE ${ARG_LINKS} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES LABELS ${ARG_LABEL} TIMEOUT 600 RUN_SERIAL ${ARG_ALONE})
  if(ARG_LABEL MATCHES "unit|contended")
    set_property(GLOBAL APPEND PROPERTY STEADY_SANITIZED_TESTS ${name})
  endif()
endfunction()
