// What Azure Resource Manager does itself: routing, paging, errors and operation status.
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "acceptance/simulator/services.h"

namespace steady::sim {
namespace {

// Real poll URLs carry a signature of about 3 KB, which must come back unchanged.
std::string Signature(const std::string& operation) { return operation + std::string(2900, 'c'); }

bool IsStatusUrl(const ArmCall& call) {
  if (!absl::StrContains(call.type, "/locations/")) return false;
  return std::ranges::any_of(
      std::array{"/operationstatus", "/operationresults", "/capsoperations", "/operations"},
      [&](const char* word) { return absl::EndsWith(call.type, word); });
}

// A Location answers 202 until the end, and then as a write without an operation would have.
Response LocationStatus(World& world, const Operation& operation) {
  if (!operation.done) return {202};
  // Guess: the statuses.
  if (operation.failure)
    return ArmError(operation.failure->code == "InternalServerError" ? 500 : 409,
                    *operation.failure);
  const World::Object* object = world.Find(operation.subject);
  return object == nullptr || operation.method == "POST" ? Response{200} : Reply(200, object->body);
}

Response Route(ArmCall& call, const std::vector<std::string>& segments) {
  World& world = call.world;
  if (call.request.Query("api-version").empty()) {
    return ArmError(400, {"MissingApiVersionParameter",
                          "The api-version query parameter is required for all requests."});
  }
  const bool in_subscription = Lower(segments[0]) == "subscriptions";
  if (in_subscription && world.Find("/subscriptions/" + segments[1]) == nullptr) {
    return ArmError(404, {"SubscriptionNotFound",
                          "The subscription '" + segments[1] + "' could not be found."});
  }
  if (!world.knobs.denied.empty() && absl::StrContains(Lower(call.id), Lower(world.knobs.denied))) {
    return ArmError(403,
                    {"AuthorizationFailed",
                     "The client does not have authorization to perform this action over scope '" +
                         call.id + "'."});
  }
  const bool makes_group = segments.size() == 4 && call.request.method == "PUT";
  if (segments.size() > 3 && Lower(segments[2]) == "resourcegroups" && !makes_group &&
      world.Find("/subscriptions/" + segments[1] + "/resourceGroups/" + segments[3]) == nullptr) {
    return ArmError(
        404, {"ResourceGroupNotFound", "Resource group '" + segments[3] + "' could not be found."});
  }
  if (std::optional<Response> response = ServeStore(call)) return *response;
  // An extension resource belongs to its own namespace, not to its scope's.
  if (absl::StrContains(call.type, "/providers/")) return ServeAnyType(call);
  if (absl::StartsWith(call.type, "microsoft.containerservice/")) return ServeAks(call);
  if (IsStatusUrl(call)) return OperationStatus(call);
  if (absl::StartsWith(call.type, "microsoft.dataprotection/")) return ServeBackup(call);
  if (absl::StartsWith(call.type, "microsoft.kusto/")) return ServeKusto(call);
  if (absl::StartsWith(call.type, "microsoft.compute/galleries")) return ServeGallery(call);
  return ServeAnyType(call);
}

// Begins an operation during which the call's object reads as `body`. Guess: when operations on one
// object overlap, one that fails leaves the object to the other.
std::string BeginChange(ArmCall& call, Json body, const std::vector<std::string>& keys,
                        std::optional<Failure> failure,
                        const std::function<void(World::Object&, bool)>& finish) {
  World& world = call.world;
  const World::Object* before = world.Find(call.id);
  const int change = ++world.changes;
  if (before == nullptr || before->change == 0 || !(failure || world.injected_failure))
    world.Store(call.id, std::move(body)).change = change;
  const auto end = [&world, id = call.id, change, finish](bool ok) {
    World::Object* object = world.Find(id);
    if (object == nullptr || (!ok && object->change != change)) return;
    if (object->change == change) object->change = 0;
    finish(*object, ok);
  };
  return world.Begin(call.id, keys, std::move(failure), end);
}

}  // namespace

Response OperationStatus(ArmCall& call) {
  const std::string name = NameOf(call.id);
  const auto found = call.world.operations.find(name.substr(0, name.find('=')));
  if (found == call.world.operations.end())
    return ArmError(404, {"NotFound", "The operation was not found."});
  if (call.request.Query("c") != Signature(found->first))
    return ArmError(400, {"InvalidAsyncOperationSignature", "The URL was changed."});
  const Operation& operation = found->second;
  const bool kusto = absl::StartsWith(call.type, "microsoft.kusto");
  const bool backup = absl::StartsWith(call.type, "microsoft.dataprotection");
  Json body = {{"name", name},
               {"startTime", call.world.Timestamp(operation.started - call.world.now())}};
  if (!operation.done) {
    body["status"] = kusto ? "Running" : backup ? "Inprogress" : "InProgress";
  } else if (operation.canceled) {
    body["status"] = "Canceled";  // Guess: an aborted operation has no error.
  } else if (operation.failure) {
    body["status"] = operation.failure->code == "AKSOperationPreempted" ? "Canceled" : "Failed";
    body["error"] = ErrorObject(*operation.failure);
  } else {
    body["status"] = "Succeeded";
  }
  if (operation.done || kusto || backup)
    body["endTime"] = backup && !operation.done ? "0001-01-01T00:00:00Z" : call.world.Timestamp();
  if (kusto || backup) body["id"] = call.id;
  if (kusto) {
    body["percentComplete"] = operation.done ? 1.0 : 0.5;
    body["properties"] = {{"operationKind", "ManagedPrivateEndpointCreateOrUpdate"},
                          {"provisioningState", body["status"]},
                          {"operationState", operation.done ? "Completed" : "InProgress"}};
  }
  Response response =
      operation.by_location ? LocationStatus(call.world, operation) : Reply(200, body);
  if (!operation.done && call.world.knobs.retry_after_seconds > 0) {
    response.headers["retry-after"] = absl::StrCat(call.world.knobs.retry_after_seconds);
  }
  return response;
}

Response ServeArm(World& world, const Request& request) {
  const std::vector<std::string> segments = request.Segments();
  ArmCall call{world, request, request.Path(), "", ParseObject(request.body)};
  size_t provider = 1;
  while (provider < segments.size() && Lower(segments[provider - 1]) != "providers") provider += 2;
  if (provider < segments.size()) call.type = Lower(segments[provider]);
  for (size_t i = provider + 1; i < segments.size(); i += 2) call.type += "/" + Lower(segments[i]);
  Response response = Route(call, segments);
  response.headers["x-ms-request-id"] = world.Unique();
  const std::string correlation = request.Header("x-ms-correlation-request-id");
  response.headers["x-ms-correlation-request-id"] =
      correlation.empty() ? world.Unique() : correlation;
  return response;
}

Json ErrorObject(const Failure& failure) {
  Json error = {{"code", failure.code},
                {"message", failure.message},
                {"target", nullptr},
                {"details", nullptr}};
  if (failure.advice.empty()) return error;
  const Json info = {{"code", failure.code},
                     {"message", failure.message},
                     {"recommendedAction", Json::array({failure.advice})},
                     {"isRetryable", false},
                     {"isUserError", false},
                     {"innerError", nullptr}};
  error["additionalInfo"].push_back({{"type", "UserFacingError"}, {"info", info}});
  return error;
}

Response ArmError(int status, const Failure& failure) {
  return Reply(status, {{"error", ErrorObject(failure)}});
}

Response NotFound(const ArmCall& call) {
  return ArmError(404, {"ResourceNotFound", "The Resource '" + call.id + "' was not found."});
}

Response ParentNotFound(const std::string& parent) {
  return ArmError(
      404, {"ParentResourceNotFound",
            "Can not perform requested operation on nested resource. Parent resource '" + parent +
                "' not found."});
}

Response Page(const ArmCall& call, const std::vector<Json>& items) {
  size_t first = 0;
  if (!absl::SimpleAtoi(call.request.Query("$skipToken"), &first)) first = 0;
  const size_t end = std::min(items.size(), first + call.world.knobs.page_size);
  Json page = {{"value", Json::array()}};
  for (size_t i = first; i < end; ++i) page["value"].push_back(items[i]);
  const std::string& target = call.request.target;
  if (end < items.size())
    page["nextLink"] = absl::StrCat(
        call.world.base_url, target.substr(0, target.find("&$skipToken")), "&$skipToken=", end);
  return Reply(200, page);
}

Response ReadStored(ArmCall& call) {
  if (call.request.method != "GET") return ServeAnyType(call);
  if (call.request.Segments().size() % 2 == 1) {
    std::vector<Json> items;
    for (const World::Object* object : call.world.In(call.id)) items.push_back(object->body);
    return Page(call, items);
  }
  const World::Object* object = call.world.Find(call.id);
  if (object == nullptr || call.world.now() < object->created + call.world.knobs.read_lag)
    return NotFound(call);
  return Reply(200, object->body);
}

std::string InSubscription(const ArmCall& call, const std::string& rest) {
  return "/subscriptions/" + call.request.Segments()[1] + "/providers/" + rest;
}

Response Accepted(const ArmCall& call, int status, const Json& body, const std::string& status_path,
                  const std::string& operation) {
  Response response = body.is_null() ? Response{status} : Reply(status, body);
  const char* padding = absl::StartsWith(call.type, "microsoft.dataprotection") ? "==" : "";
  const std::string url = absl::StrCat(call.world.base_url, status_path, "/", operation, padding,
                                       "?api-version=", call.request.Query("api-version"),
                                       "&t=1&c=", Signature(operation), "&s=2&h=3");
  response.headers["azure-asyncoperation"] = url;
  if (status == 202) response.headers["location"] = url;
  if (call.world.knobs.retry_after_seconds > 0)
    response.headers["retry-after"] = absl::StrCat(call.world.knobs.retry_after_seconds);
  return response;
}

Response BeginPut(ArmCall& call, Json body, const std::string& status_path,
                  const std::vector<std::string>& keys, std::optional<Failure> failure,
                  const std::function<void(bool)>& then) {
  World& world = call.world;
  const bool is_new = world.Find(call.id) == nullptr;
  body["properties"]["provisioningState"] = is_new ? "Creating" : "Updating";
  if (world.knobs.stamps_creation) {
    body["systemData"]["createdAt"] =
        is_new ? absl::FormatTime(world.now(), absl::UTCTimeZone())
               : Text(world.Find(call.id)->body, "/systemData/createdAt");
  }
  const auto finish = [&world, is_new, then](World::Object& object, bool ok) {
    object.body["properties"]["provisioningState"] = ok ? "Succeeded" : "Failed";
    if (is_new && ok) object.created = world.now();
    if (then) then(ok);
  };
  const std::string operation = BeginChange(call, body, keys, std::move(failure), finish);
  return Accepted(call, is_new ? 201 : 200, body, status_path, operation);
}

Response BeginDelete(ArmCall& call, const std::string& status_path,
                     const std::vector<std::string>& keys, std::optional<Failure> failure,
                     const std::function<void(bool)>& then) {
  World& world = call.world;
  Json body = world.Find(call.id)->body;
  body["properties"]["provisioningState"] = "Deleting";
  const auto finish = [&world, id = call.id, then](World::Object& object, bool ok) {
    object.body["properties"]["provisioningState"] = "Failed";
    if (then) then(ok);
    if (ok) world.Erase(id);
  };
  const std::string operation = BeginChange(call, body, keys, std::move(failure), finish);
  return Accepted(call, 202, nullptr, status_path, operation);
}

Json Pruned(const Json& json) {
  if (!json.is_structured())
    return json.is_string() && json.get<std::string>().empty() ? Json() : json;
  Json kept;
  for (auto member = json.begin(); member != json.end(); ++member) {
    Json value = Pruned(*member);
    if (value.is_null()) continue;
    (json.is_array() ? kept.emplace_back() : kept[member.key()]) = std::move(value);
  }
  return kept;
}

}  // namespace steady::sim
