#pragma once

#include <string>

namespace steady::oci {

// The oci provider's login arguments, after its variables have been applied.
struct Settings {
  std::string auth;
  std::string region;
  std::string tenancy_ocid;
  std::string user_ocid;
  std::string fingerprint;
  std::string private_key;
  std::string private_key_path;
  std::string private_key_password;
  std::string config_file_profile;
};

}  // namespace steady::oci
