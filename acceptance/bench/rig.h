#pragma once

#include "acceptance/harness/workspace.h"

namespace steady::test {

enum class Served { kBySteady, kByUpstream };

// One run of the CLI.
struct Measurement {
  // Such as "43 requests (10 writes, 1 token) on 3 connections".
  std::string Traffic() const;

  double seconds = 0;
  double floor = 0;  // The operations' durations, summed for the busiest parent.
  std::vector<sim::Exchange> log;
};

// What the operating system has seen of one run.
struct Usage {
  double provider_peak_mib = 0;
  double provider_cpu_seconds = 0;
  double cli_cpu_seconds = 0;
};

// A simulator and a workspace of their own. Its functions throw if the CLI fails.
class Rig {
 public:
  // `binary` is steady's. `upstream` is "azurerm", "oci" or "" for neither.
  Rig(const std::string& binary, Served served, const std::string& upstream);

  Measurement Time(const Strings& arguments);
  // Samples /proc, which slows the run.
  Usage Watch(const Strings& arguments);

  sim::Cloud cloud{absl::Now, static_cast<unsigned>(absl::ToUnixSeconds(absl::Now()))};
  sim::Server server{cloud};
  Workspace ws{server};
};

}  // namespace steady::test
