#pragma once

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace steady {

enum class LogLevel { kDebug, kInfo, kWarn, kError };

// One line in the JSON form that the CLI files under its level.
std::string FormatLogLine(LogLevel level, absl::string_view message, absl::Time time);

// Whether the user asked the CLI for any log.
bool LoggingEnabled();
void WriteLog(LogLevel level, absl::string_view message);

// Thread-safe. Never pass a credential, a header or a request body.
template <typename... Pieces>
void Log(LogLevel level, const Pieces&... pieces) {
  if (LoggingEnabled()) WriteLog(level, absl::StrCat(pieces...));
}

}  // namespace steady
