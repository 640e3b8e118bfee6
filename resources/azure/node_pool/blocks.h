#pragma once

#include <string>

#include "provider/framework/schema.h"

namespace steady::azure {

// A deprecated name for the sibling `current`.
Attribute OldName(const std::string& name, const std::string& current);

// A pool's nested blocks.
Attribute KubeletConfig();
Attribute LinuxOsConfig();
Attribute NetworkProfile();
Attribute UpgradeSettings();
Attribute WindowsProfile();

}  // namespace steady::azure
