#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/context.h"
#include "transport/host/environment.h"

namespace steady {

// Runs a program from PATH, with no shell, and returns its standard output. NotFound if there is no
// such program. If it fails, the error holds its standard error.
absl::StatusOr<std::string> RunProgram(const Context& context, const Environment& environment,
                                       std::vector<std::string> arguments);

}  // namespace steady
