#pragma once

#include <string>
#include <vector>

#include "provider/framework/schema.h"

namespace steady::azure {

inline constexpr char kSubnetType[] = "Microsoft.Network/virtualNetworks/subnets";
inline constexpr char kSnapshotType[] = "Microsoft.ContainerService/snapshots";

// AKS puts this label, and a taint made of it, on every Spot pool.
inline constexpr char kSpotLabel[] = "kubernetes.azure.com/scalesetpriority";
inline constexpr char kSpotTaint[] = "kubernetes.azure.com/scalesetpriority=spot:NoSchedule";

Schema PoolSchema();

// The attributes that differ, or may, and that AKS can only change by making the pool anew.
std::vector<std::string> RotatingChanges(const Attribute& root, const Value& before,
                                         const Value& after);

}  // namespace steady::azure
