#pragma once

#include <string>
#include <vector>

namespace steady::azure {

// azurerm's login arguments, after its variables have been applied.
struct Settings {
  std::string subscription_id;
  std::string tenant_id;
  std::string client_id;
  std::string client_id_file_path;
  std::string client_secret;
  std::string client_secret_file_path;
  std::string client_certificate;
  std::string client_certificate_path;
  std::string client_certificate_password;
  bool use_oidc = false;
  std::string oidc_token;
  std::string oidc_token_file_path;
  std::string oidc_request_url;
  std::string oidc_request_token;
  std::string ado_pipeline_service_connection_id;
  bool use_aks_workload_identity = false;
  bool use_msi = false;
  std::string msi_endpoint;
  std::string msi_api_version;
  bool use_cli = true;
  std::vector<std::string> auxiliary_tenant_ids;
  std::string environment;
  std::string metadata_host;
  std::string partner_id;
  bool disable_correlation_request_id = false;
};

}  // namespace steady::azure
