steady_library(steady_framework
  SOURCES checks.cc equivalence.cc json_codec.cc msgpack_codec.cc planner.cc provider.cc schema.cc
          state.cc timeouts.cc validation.cc value.cc
  LINKS steady_base nlohmann_json::nlohmann_json PkgConfig::re2)
target_include_directories(steady_framework SYSTEM PRIVATE ${MSGPACK_INCLUDE_DIR})
target_compile_definitions(steady_framework PRIVATE MSGPACK_NO_BOOST)

steady_test(framework_test LABEL unit SOURCES codec_test.cc planner_test.cc
            LINKS steady_framework rapidcheck)
