#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "transport/http/http.h"
#include "transport/http/json.h"

namespace steady {

// What a service, or the network on the way to it, answered instead of success. It travels inside
// an absl::Status.
struct ServiceError {
  enum class Source {
    kReply,      // The request was answered with an error.
    kOperation,  // The write was accepted, and its operation failed.
    kUnsent,     // The request never left.
    kLost,       // The request may have arrived; no reply did.
    kGarbled,    // A success whose body the service cannot have written.
    kLogin,      // It is about the request for a token or for endpoints. Ours never left.
  };

  // The status and Retry-After of `response`, and the start of its body as the message.
  static ServiceError FromResponse(const HttpResponse& response);
  static std::optional<ServiceError> Of(const absl::Status& status);
  absl::Status ToStatus() const;

  // Without regard to case, at any depth.
  bool HasCode(absl::string_view code) const;
  // Whether a write that ended this way may have been carried out all the same.
  bool MayHaveActed() const;

  Source source = Source::kReply;
  int status = 0;
  std::vector<std::string> codes;  // Outermost first.
  std::string message;
  std::string advice;
  std::string request_id;  // With the name of its header.
  absl::Duration retry_after;
};

// Whether `status` is a reply with this HTTP status.
bool IsReply(const absl::Status& status, int http_status);

// `status` with more text before and after its message, and its ServiceError kept.
absl::Status Annotate(const absl::Status& status, absl::string_view before,
                      absl::string_view after);
// Marks a failure as one on the way to logging in.
absl::Status AsLoginFailure(const absl::Status& status, absl::string_view doing);

// The body of a successful reply, which must be a JSON object.
absl::StatusOr<Json> JsonBody(const HttpResponse& response);

}  // namespace steady
