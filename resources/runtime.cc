#include "resources/runtime.h"

#include "absl/strings/match.h"

namespace steady {
namespace {

// The protocol tells a provider neither, but it runs in the CLI's directory with the CLI's
// variables.
std::string DirectoryAndWorkspace(const Environment& environment) {
  std::string workspace = environment.Get("TF_WORKSPACE");
  if (workspace.empty()) {
    std::string data = environment.Get("TF_DATA_DIR");
    if (data.empty()) data = ".terraform";
    if (!absl::StartsWith(data, "/")) data = environment.working_directory + "/" + data;
    workspace = ReadTrimmed(data + "/environment").value_or("default");
  }
  return environment.working_directory + "\n" + workspace;
}

}  // namespace

Runtime::Runtime(const Host& host, ProviderSettings configured)
    : clock(host.clock),
      settings(std::move(configured)),
      stop(clock),
      locks(clock, settings.lock_dir),
      markers(clock, settings.lock_dir, DirectoryAndWorkspace(host.environment)),
      deletes(clock),
      arm(host.http, host.environment, settings.azure),
      oci(host.http, host.environment, settings.oci) {}

}  // namespace steady
