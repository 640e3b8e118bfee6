#pragma once

#include "provider/framework/diagnostics.h"
#include "provider/framework/schema.h"

namespace steady {

// Checks a configuration against what its schema declares. Unknown values pass; the CLI validates
// again once they are known.
void ValidateConfig(const Attribute& root, const Value& config, Diagnostics& diagnostics);

}  // namespace steady
