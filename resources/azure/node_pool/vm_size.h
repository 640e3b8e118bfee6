#pragma once

#include <optional>
#include <string>
#include <vector>

namespace steady::azure {

// What is known of a VM size.
struct VmSize {
  // What the name tells, in any case. Empty if it is not a size's name.
  static std::optional<VmSize> Parse(const std::string& name);

  std::string name;
  char family = 0;  // In upper case.
  int vcpus = 0;
  bool arm = false;
  bool confidential = false;
  // Names do not give the generations. Parse guesses only that an old size without premium storage
  // cannot boot the second; the Resource SKUs say for sure.
  bool boots_gen1 = true;
  bool boots_gen2 = true;
};

// What decides which node image a pool runs.
struct NodeKind {
  VmSize size;
  std::string os_type;
  std::string os_sku;  // Empty if AKS is to choose.
  bool fips = false;
};

struct Snapshot {
  NodeKind nodes;
  std::string image;  // Its nodeImageVersion.
  std::string region;
};

struct Mismatch {
  bool certain = false;  // AKS refuses it, or the nodes cannot boot.
  std::string reason;
};

// Why `pool` cannot, or may not, be made from `snapshot`.
std::vector<Mismatch> Compare(const Snapshot& snapshot, const NodeKind& pool);

// A few of `sizes` that suit the snapshot, nearest first to the size that `pool` asked for.
std::vector<std::string> Alternatives(const Snapshot& snapshot, const NodeKind& pool,
                                      std::vector<VmSize> sizes);

}  // namespace steady::azure
