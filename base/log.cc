#include "base/log.h"

#include <array>
#include <cstdio>
#include <cstdlib>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"

namespace steady {

std::string FormatLogLine(LogLevel level, absl::string_view message, absl::Time time) {
  constexpr std::array kNames = {"debug", "info", "warn", "error"};
  std::string escaped;
  for (const char c : message) {
    if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < 0x20) {
      absl::StrAppendFormat(&escaped, "\\u%04x", c);
    } else {
      escaped += c;
    }
  }
  // Without exactly six fractional digits the CLI logs the line raw, at DEBUG.
  return absl::StrFormat("{\"@level\":\"%s\",\"@message\":\"%s\",\"@timestamp\":\"%s\"}\n",
                         kNames.at(static_cast<size_t>(level)), escaped,
                         absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", time, absl::UTCTimeZone()));
}

bool LoggingEnabled() {
  static const bool enabled =
      std::getenv("TF_LOG") != nullptr || std::getenv("TF_LOG_PROVIDER") != nullptr;
  return enabled;
}

void WriteLog(LogLevel level, absl::string_view message) {
  std::fputs(FormatLogLine(level, message, absl::Now()).c_str(), stderr);
}

}  // namespace steady
