#pragma once

#include <map>
#include <string>

namespace steady::fuzz {

// Feeds `input` to one group of parsers. False if they accepted it and then broke a promise.
using Target = bool (*)(const std::string& input);

// By name, which is also that of the target's folder in corpus/.
const std::map<std::string, Target>& Targets();

}  // namespace steady::fuzz
