#pragma once

#include <memory>

#include "resources/object_type.h"

namespace steady::oci {

std::unique_ptr<ObjectType> MakeBackend();

}  // namespace steady::oci
