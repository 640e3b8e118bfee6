#include "transport/http/service_error.h"

#include <re2/re2.h>

#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace steady {
namespace {

constexpr char kPayload[] = "steady/ServiceError";

// A proxy's page, without its markup.
std::string Excerpt(const std::string& body) {
  constexpr size_t kLength = 300;
  static const LazyRE2 kMarkup = {R"((?:<[^>]*>|[\s\x00-\x1f])+)", RE2::Latin1};
  std::string text = body.substr(0, 20 * kLength);
  RE2::GlobalReplace(&text, *kMarkup, " ");
  absl::StripAsciiWhitespace(&text);
  return text.size() > kLength ? text.substr(0, kLength) + "..." : text;
}

std::string Describe(const ServiceError& error) {
  std::string text;
  if (error.source == ServiceError::Source::kOperation) {
    text = "The operation failed";
  } else if (error.status != 0) {
    text = absl::StrCat("HTTP ", error.status);
  }
  if (!error.codes.empty()) absl::StrAppend(&text, " (", absl::StrJoin(error.codes, " > "), ")");
  absl::StrAppend(&text, text.empty() ? "" : ": ",
                  error.message.empty() ? "no reason was given." : error.message);
  if (!error.advice.empty()) absl::StrAppend(&text, "\nRecommended action: ", error.advice);
  if (!error.request_id.empty()) absl::StrAppend(&text, "\n", error.request_id);
  return text;
}

absl::Status WithPayload(absl::Status status, const ServiceError& error) {
  const Json fields = {static_cast<int>(error.source),
                       error.status,
                       error.codes,
                       error.message,
                       error.advice,
                       error.request_id,
                       absl::ToInt64Milliseconds(error.retry_after)};
  status.SetPayload(kPayload, absl::Cord(Serialize(fields)));
  return status;
}

}  // namespace

ServiceError ServiceError::FromResponse(const HttpResponse& response) {
  return {.status = response.status,
          .message = Excerpt(response.body),
          .retry_after = response.RetryAfter()};
}

std::optional<ServiceError> ServiceError::Of(const absl::Status& status) {
  const auto payload = status.GetPayload(kPayload);
  if (!payload) return std::nullopt;
  const Json fields = ParseJsonOrNull(std::string(*payload));
  return ServiceError{static_cast<Source>(fields[0].get<int>()),
                      fields[1],
                      fields[2],
                      fields[3],
                      fields[4],
                      fields[5],
                      absl::Milliseconds(fields[6].get<int64_t>())};
}

absl::Status ServiceError::ToStatus() const {
  return WithPayload(absl::UnknownError(Describe(*this)), *this);
}

bool ServiceError::HasCode(absl::string_view code) const {
  return std::any_of(codes.begin(), codes.end(),
                     [&](const std::string& own) { return absl::EqualsIgnoreCase(own, code); });
}

bool ServiceError::MayHaveActed() const {
  if (source == Source::kReply) return status >= 500 || status == 408;
  return source != Source::kUnsent && source != Source::kLogin;
}

bool IsReply(const absl::Status& status, int http_status) {
  const std::optional<ServiceError> error = ServiceError::Of(status);
  return error && error->source == ServiceError::Source::kReply && error->status == http_status;
}

absl::Status Annotate(const absl::Status& status, absl::string_view before,
                      absl::string_view after) {
  if (status.ok()) return status;
  const absl::Status longer(status.code(), absl::StrCat(before, status.message(), after));
  const std::optional<ServiceError> error = ServiceError::Of(status);
  return error ? WithPayload(longer, *error) : longer;
}

absl::Status AsLoginFailure(const absl::Status& status, absl::string_view doing) {
  std::optional<ServiceError> error = ServiceError::Of(status);
  absl::Status longer = Annotate(status, absl::StrCat(doing, " failed. "), "");
  if (!error) return longer;
  error->source = ServiceError::Source::kLogin;
  return WithPayload(longer, *error);
}

absl::StatusOr<Json> JsonBody(const HttpResponse& response) {
  absl::StatusOr<Json> body = ParseJson(response.body);
  if (body.ok() ? body->is_object() : absl::IsResourceExhausted(body.status())) return body;
  ServiceError error = ServiceError::FromResponse(response);
  error.source = ServiceError::Source::kGarbled;
  // Anything but a page may be a token that was cut short.
  const bool page = absl::StartsWith(absl::StripLeadingAsciiWhitespace(response.body), "<");
  error.message = absl::StrCat("the reply is not a JSON object; is a proxy in the way? ",
                               page ? error.message : "");
  return error.ToStatus();
}

}  // namespace steady
