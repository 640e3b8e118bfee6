#include "transport/http/http.h"

#include <algorithm>

#include "absl/strings/numbers.h"

namespace steady {

std::string HttpResponse::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

absl::Duration HttpResponse::RetryAfter() const {
  constexpr char kDate[] = "%a, %d %b %Y %H:%M:%S GMT";
  uint32_t seconds = 0;
  if (absl::SimpleAtoi(Header("retry-after"), &seconds)) return absl::Seconds(seconds);
  absl::Time until;
  absl::Time sent;
  if (!absl::ParseTime(kDate, Header("retry-after"), &until, nullptr) ||
      !absl::ParseTime(kDate, Header("date"), &sent, nullptr)) {
    return absl::ZeroDuration();
  }
  return std::clamp(until - sent, absl::ZeroDuration(), absl::Hours(24));
}

}  // namespace steady
