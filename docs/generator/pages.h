#pragma once

#include <map>
#include <string>

namespace steady {

// The pages of the manual that follow from the declarations, by their path below docs/.
std::map<std::string, std::string> GeneratedPages();

}  // namespace steady
