#include "acceptance/harness/kinds.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace steady::test {

const std::vector<Kind>& AllKinds() {
  using sim::InGroup;
  static const std::vector<Kind> kKinds = {
      {"backup", "azurerm_data_protection_backup_instance_kubernetes_cluster", sim::Vault(),
       sim::Vault() + "/backupInstances",
       absl::StrCat(R"({"properties":{"dataSourceSetInfo":{},"dataSourceInfo":{"resourceID":")",
                    sim::AksCluster("-9"), R"("},"policyInfo":{"policyId":")", sim::Vault(),
                    R"(/backupPolicies/weekly"}}})")},
      {"kusto", "azurerm_kusto_cluster_managed_private_endpoint", sim::KustoCluster(),
       sim::KustoCluster() + "/managedPrivateEndpoints",
       absl::StrCat(R"({"properties":{"groupId":"rival","privateLinkResourceId":")",
                    InGroup("Microsoft.Storage/storageAccounts/examplestore"), R"("}})")},
      {"image", "azurerm_shared_image", sim::Gallery(), sim::Gallery() + "/images",
       R"({"location":"westeurope","properties":{"osType":"Windows","identifier":{"sku":"rival"}}})"},
      {"version", "azurerm_shared_image_version", sim::Gallery() + "/images/base",
       sim::Gallery() + "/images/base/versions",
       R"({"location":"westeurope","properties":{"publishingProfile":{"targetRegions":[{"name":"eastus2"}]}}})"},
      {"pool", "azurerm_kubernetes_cluster_node_pool", sim::AksCluster(),
       sim::AksCluster() + "/agentPools",
       R"({"properties":{"vmSize":"Standard_E4s_v5","count":7}})"},
      {"backend", "oci_network_load_balancer_backend", sim::kBalancer,
       sim::BackendSet() + "/backends",
       R"({"port":6443,"weight":77,"targetId":"ocid1.instance.oc1..itemINDEX"})"},
  };
  return kKinds;
}

const Kind& KindNamed(const std::string& name) {
  return *std::find_if(AllKinds().begin(), AllKinds().end(),
                       [&](const Kind& kind) { return kind.name == name; });
}

std::string Kind::Name(int index) const {
  if (is_oci()) return absl::StrCat("ocid1.instance.oc1..item", index, ":6443");
  return absl::StrCat(name == "version" ? "1.0." : "item", index);
}

std::string Kind::StateId(int index) const {
  return is_oci() ? absl::StrReplaceAll(Id(index).substr(1), {{" ", "%20"}}) : Id(index);
}

bool Kind::CreateAsRival(sim::Cloud& cloud, int index) const {
  return cloud.Outside(create_method(), is_oci() ? collection : Id(index),
                       absl::StrReplaceAll(rival_body, {{"INDEX", absl::StrCat(index)}})) < 300;
}

void Kind::Obstruct(sim::Cloud& cloud, absl::Duration duration) const {
  if (name != "image" && name != "version") return cloud.Occupy(parent, duration);
  cloud.Tune([&](sim::Knobs& knobs) { knobs.parent_lag = duration; });
  cloud.MakeNew(parent);
}

std::vector<std::string> Kind::Existing(sim::Cloud& cloud) const {
  std::vector<std::string> names = cloud.Names(collection);
  std::erase(names, "base");
  return names;
}

sim::Response ErrorReply(int status, const std::string& code, const std::string& message) {
  return {status, {}, absl::StrCat(R"({"code":")", code, R"(","message":")", message, R"("})")};
}

sim::Fault FailedOperation(const std::string& method, const std::string& path,
                           const std::string& code, const std::string& message) {
  return {.method = method,
          .path = path,
          .kind = sim::Fault::Kind::kFailOperation,
          .code = code,
          .message = message};
}

sim::Fault LostReply(const std::string& method, const std::string& path) {
  return {
      method, path, sim::Fault::Kind::kLateReply, {.delivery = sim::Response::Delivery::kReset}};
}

}  // namespace steady::test
