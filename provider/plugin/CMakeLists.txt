steady_library(steady_plugin
  SOURCES certificate.cc conversion.cc server.cc
  LINKS steady_framework steady_proto absl::synchronization OpenSSL::Crypto)
