#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "transport/azure/settings.h"
#include "transport/host/environment.h"
#include "transport/http/http.h"
#include "transport/http/json.h"
#include "transport/lock/turnstile.h"
#include "transport/retry/poll.h"

namespace steady::azure {

// Azure Resource Manager. Logs in on first use. Every call is one attempt: the caller retries.
// A `target` is an escaped path with its query, and only ever goes to the configured endpoint.
// Thread-safe.
class ArmClient {
 public:
  ArmClient(HttpClient& http, Environment environment, Settings settings);

  // The provider's subscription.
  absl::StatusOr<std::string> Subscription(const Context& context);

  absl::StatusOr<Json> Get(const Context& context, const std::string& target);
  // The elements of every page.
  absl::StatusOr<std::vector<Json>> List(const Context& context, const std::string& target);

  // Sends a PUT, POST or DELETE. A null `body` is none. Deleting what is absent succeeds.
  absl::StatusOr<Operation> Write(const Context& context, const std::string& method,
                                  const std::string& target, const Json& body);
  // Asks once how an operation is doing.
  absl::StatusOr<Progress> Check(const Context& context, const Operation& operation);

 private:
  struct Session;

  absl::StatusOr<std::shared_ptr<Session>> Connect(const Context& context);
  absl::StatusOr<HttpResponse> Send(const Context& context, const std::string& method,
                                    const std::string& target, const std::string& body = "");
  absl::StatusOr<Progress> CheckSubject(const Context& context, const Operation& operation);

  HttpClient& http_;
  const Environment environment_;
  const Settings settings_;
  Memo<std::shared_ptr<Session>> session_;
  Memo<std::string> subscription_;
};

// Where an object or an operation stands, by its provisioningState or status.
enum class Stage { kRunning, kSucceeded, kFailed };
Stage StageOf(const std::string& word);

}  // namespace steady::azure
