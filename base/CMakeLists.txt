steady_library(steady_base
  SOURCES clock.cc context.cc log.cc
  LINKS absl::status absl::statusor absl::strings absl::str_format absl::time Threads::Threads)

if(STEADY_TESTS)
  add_library(steady_fake_clock STATIC fake_clock.cc)
  target_link_libraries(steady_fake_clock PUBLIC steady_base)
endif()
steady_test(base_test LABEL unit SOURCES clock_test.cc LINKS steady_fake_clock)
