#pragma once

#include <map>
#include <mutex>
#include <string>

#include "base/context.h"
#include "resources/delete_board.h"
#include "resources/settings.h"
#include "transport/azure/arm_client.h"
#include "transport/lock/lock_table.h"
#include "transport/lock/marker.h"
#include "transport/oci/oci_client.h"

namespace steady {

// The world outside the provider.
struct Host {
  Clock& clock;
  HttpClient& http;
  Environment environment;
};

// What all the resource types of a configured provider share. Each member is thread-safe.
struct Runtime {
  Runtime(const Host& host, ProviderSettings configured);

  Clock& clock;
  const ProviderSettings settings;
  StopSignal stop;
  LockTable locks;
  MarkerStore markers;
  DeleteBoard deletes;
  azure::ArmClient arm;
  oci::OciClient oci;
};

}  // namespace steady
