steady_library(steady_transport
  SOURCES azure/arm_client.cc azure/arm_error.cc azure/arm_id.cc azure/cli_login.cc azure/cloud.cc
          azure/login.cc
          crypto/digest.cc crypto/keys.cc
          host/environment.cc host/files.cc host/process.cc
          http/curl_client.cc http/http.cc http/json.cc http/service_error.cc http/token_cache.cc
          http/url.cc
          lock/lock_table.cc lock/marker.cc
          oci/config_file.cc oci/login.cc oci/oci_client.cc oci/principal.cc oci/region.cc
          oci/signer.cc
          retry/poll.cc retry/retry.cc
  LINKS steady_base nlohmann_json::nlohmann_json CURL::libcurl OpenSSL::Crypto PkgConfig::re2
        PkgConfig::inih)

steady_test(transport_test LABEL unit
  SOURCES azure/arm_client_test.cc http/curl_client_test.cc lock/lock_test.cc oci/config_file_test.cc
          retry/retry_test.cc
  LINKS steady_transport steady_fake_clock PkgConfig::httplib)
