// Data Protection: backup instances, and their soft-deleted twins.
#include "absl/strings/match.h"
#include "acceptance/simulator/services.h"

namespace steady::sim {
namespace {

const std::string kInstances = "microsoft.dataprotection/backupvaults/backupinstances";
const std::string kDeleted = "microsoft.dataprotection/backupvaults/deletedbackupinstances";
const std::string kParameters = "/properties/policyInfo/policyParameters";
const Failure kNoRole = {"UserErrorMissingRequiredPermissions",
                         "Appropriate permissions to perform the operation is missing.",
                         "Grant the vault's identity its roles and retry the operation."};

std::string StatusPath(const ArmCall& call) {
  return InSubscription(call, "Microsoft.DataProtection/locations/westeurope/operationStatus");
}
std::string TwinOf(const std::string& id) {
  return ParentOf(id) + "/deletedBackupInstances/" + NameOf(id);
}

// Guess: the conflict is per vault and per cluster. The report had both in common.
std::vector<std::string> Keys(const std::string& id, const Json& body) {
  return {ParentOf(id), Text(body, "/properties/dataSourceInfo/resourceID") + "/backup"};
}

// Guess: the status and code behind the 406 that azurerm gets.
std::optional<Response> RefuseIfBusy(World& world, const std::vector<std::string>& keys) {
  if (!world.Busy(keys[0]) && !world.Busy(keys[1])) return std::nullopt;
  if (world.knobs.busy_vault_status == 406) return Response{406};
  return ArmError(
      world.knobs.busy_vault_status,
      {"UserErrorOperationInProgress", "Another operation is in progress in this vault."});
}

void SetProtection(Json& body, const std::string& state) {
  body["properties"].erase("protectionErrorDetails");
  body["properties"]["currentProtectionState"] = state;
  body["properties"]["protectionStatus"] = {{"status", state}};
}

void ConfigureProtection(World& world, const std::string& id) {
  SetProtection(world.Find(id)->body, "ConfiguringProtection");
  world.After(world.knobs.protection_time, [&world, id] {
    World::Object* instance = world.Find(id);
    if (instance == nullptr) return;
    Failure failure{world.knobs.protection_error, "The backup extension cannot reach its storage.",
                    "Check the extension's pods."};
    if (!instance->body["properties"].contains("dataSourceSetInfo"))
      failure.code = "UserErrorInvalidDatasourceSet";
    if (world.now() < world.knobs.roles_work_at) failure = kNoRole;
    SetProtection(instance->body,
                  failure.code.empty() ? "ProtectionConfigured" : "ProtectionError");
    if (!failure.code.empty())
      instance->body["properties"]["protectionErrorDetails"] =
          ErrorObject(failure)["additionalInfo"][0]["info"];
  });
}

Json AsStored(const ArmCall& call) {
  Json body = {{"id", call.id},
               {"name", NameOf(call.id)},
               {"type", "Microsoft.DataProtection/backupVaults/backupInstances"},
               {"properties", call.body["properties"]}};
  body["properties"]["dataSourceInfo"]["resourceProperties"] = {{"objectType", nullptr}};
  body["properties"]["policyInfo"]["policyVersion"] = "";
  if (const Json::json_pointer first(kParameters + "/backupDatasourceParametersList/0");
      body.contains(first)) {
    for (const char* list : {"includedNamespaces", "excludedNamespaces", "includedResourceTypes",
                             "excludedResourceTypes", "labelSelectors", "includedVolumeTypes",
                             "backupHookReferences"}) {
      body[first].emplace(list, nullptr);
    }
  }
  return body;
}

Response PutInstance(ArmCall& call) {
  World& world = call.world;
  const std::vector<std::string> keys = Keys(call.id, call.body);
  // Guess: the codes for a missing policy or cluster, and for a soft-deleted twin, and that a twin
  // blocks by name only.
  for (const char* needed :
       {"/properties/policyInfo/policyId", "/properties/dataSourceInfo/resourceID"}) {
    if (world.Find(Text(call.body, needed)) != nullptr) continue;
    return ArmError(400, {"BMSUserErrorInvalidInput", "Input provided for the call is invalid.",
                          "Check the required inputs."});
  }
  if (world.Find(TwinOf(call.id)) != nullptr) {
    return ArmError(409, {"UserErrorInstanceIsSoftDeleted",
                          "The operation is not allowed in the current state."});
  }
  if (std::optional<Response> busy = RefuseIfBusy(world, keys)) return *busy;
  Json body = AsStored(call);
  if (World::Object* old = world.Find(call.id);
      old != nullptr && old->body["properties"]["provisioningState"] == "Succeeded") {
    for (const std::string& fixed : {std::string("/properties/policyInfo/policyId"),
                                     kParameters + "/dataStoreParametersList"}) {
      if (At(old->body, fixed) != At(body, fixed))
        return ArmError(400, {"BMSUserErrorInvalidInput", "This setting cannot be modified."});
    }
    // Guess: a PUT may change the rest. The recorded one changed nothing, and finished at once.
    old->body["properties"].update(body["properties"]);
    return Reply(200, old->body);
  }
  SetProtection(body, "ConfiguringProtection");
  const bool refused =
      world.now() < world.knobs.roles_work_at && !world.knobs.roles_fail_protection;
  return BeginPut(call, body, StatusPath(call), keys,
                  refused ? std::optional(kNoRole) : std::nullopt, [&world, id = call.id](bool ok) {
                    ok ? ConfigureProtection(world, id)
                       : world.Erase(id);  // Guess: a failed create leaves nothing.
                  });
}

Response DeleteInstance(ArmCall& call) {
  World& world = call.world;
  if (world.Find(call.id) == nullptr) return {204};
  const std::vector<std::string> keys = Keys(call.id, world.Find(call.id)->body);
  if (std::optional<Response> busy = RefuseIfBusy(world, keys)) return *busy;
  return BeginDelete(call, StatusPath(call), keys, std::nullopt, [&world, id = call.id](bool ok) {
    if (!ok || Text(world.Find(ParentOf(id))->body,
                    "/properties/securitySettings/softDeleteSettings/state") != "On")
      return;
    Json twin = world.Find(id)->body;
    twin.update({{"id", TwinOf(id)},
                 {"type", "Microsoft.DataProtection/backupVaults/deletedBackupInstances"}});
    const Json deletion = {{"deletionTime", world.Timestamp()},
                           {"billingEndDate", world.Timestamp()},
                           {"scheduledPurgeTime", world.Timestamp(absl::Hours(14 * 24))},
                           {"deleteActivityID", world.Unique()}};
    twin["properties"].update({{"deletionInfo", deletion},
                               {"objectType", "DeletedBackupInstance"},
                               {"provisioningState", "Succeeded"}});
    SetProtection(twin, "SoftDeleted");
    world.Store(TwinOf(id), twin);
  });
}

// Undelete, resumeProtection and sync.
Response Act(ArmCall& call) {
  World& world = call.world;
  const std::string subject = call.id.substr(0, call.id.rfind('/'));
  const std::string id = ParentOf(subject) + "/backupInstances/" + NameOf(subject);
  if (world.Find(subject) == nullptr) {
    return ArmError(404, {"UserErrorGenericResourceNotFound", "Azure resource does not exist."});
  }
  const std::vector<std::string> keys = Keys(id, world.Find(subject)->body);
  if (std::optional<Response> busy = RefuseIfBusy(world, keys)) return *busy;
  const bool undelete = call.type == kDeleted + "/undelete";
  const std::string operation =
      world.Begin(id, keys, std::nullopt, [&world, subject, id, undelete](bool ok) {
        if (!ok || world.Find(subject) == nullptr) return;
        if (!undelete) return ConfigureProtection(world, id);
        Json body = world.Find(subject)->body;
        body.update(
            {{"id", id}, {"type", "Microsoft.DataProtection/backupVaults/backupInstances"}});
        body["properties"].erase("deletionInfo");
        body["properties"]["objectType"] = "BackupInstance";
        SetProtection(body, "ProtectionStopped");
        world.Store(id, body);
        world.Erase(subject);
      });
  return Accepted(call, 202, nullptr, StatusPath(call), operation);
}

Response Route(ArmCall& call) {
  if (call.request.method == "GET") return ReadStored(call);
  for (const std::string& action :
       {kDeleted + "/undelete", kInstances + "/resumeprotection", kInstances + "/sync"}) {
    if (call.Is("POST", action)) return Act(call);
  }
  if (call.type == kInstances && call.world.Find(ParentOf(call.id)) == nullptr)
    return ParentNotFound(NameOf(ParentOf(call.id)));
  if (call.Is("PUT", kInstances)) return PutInstance(call);
  return call.Is("DELETE", kInstances) ? DeleteInstance(call) : ReadStored(call);
}

}  // namespace

Response ServeBackup(ArmCall& call) {
  Response response = Route(call);
  // hashicorp/terraform-provider-azurerm#31877
  const bool masked = response.status >= 400 && response.status != 404 &&
                      absl::StrContains(call.request.Header("accept"), "IEEE754Compatible");
  return masked ? Response{406} : response;
}

}  // namespace steady::sim
