// Serves the simulator on loopback until interrupted, then prints what it was asked to do.
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/time/clock.h"
#include "acceptance/simulator/server.h"

ABSL_FLAG(std::string, dir, ".",
          "Where to write `environment`, a shell file of the variables that lead here");
ABSL_FLAG(absl::Duration, operation_time, absl::Milliseconds(300), "How long each operation takes");
ABSL_FLAG(absl::Duration, busy, {},
          "How long an outside writer holds the vault, the Kusto cluster and the load balancer");
ABSL_FLAG(absl::Duration, lag, {}, "How long writes do not see a new gallery or image");

namespace steady::sim {
namespace {

void WriteEnvironment(const std::filesystem::path& folder, const std::string& host) {
  std::ofstream(folder / "ca.pem") << Server::CertificatePem();
  Fields variables = LoginVariables(host);
  variables["SSL_CERT_FILE"] = folder / "ca.pem";
  std::ofstream file(folder / "environment.new");
  for (const auto& [name, value] : variables) file << "export " << name << "='" << value << "'\n";
  file.close();
  std::filesystem::rename(folder / "environment.new", folder / "environment");
}

void PrintSummary(Cloud& cloud) {
  std::map<std::string, int> refusals;
  for (const std::string& code : cloud.Refusals()) ++refusals[code];
  std::cout << "writes " << cloud.Writes().size() << "\n";
  for (const auto& [code, count] : refusals)
    std::cout << "refused " << count << " " << code << "\n";
}

void Serve() {
  sigset_t endings;
  sigemptyset(&endings);
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&endings, signal);
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);
  Cloud cloud(absl::Now);
  cloud.Tune([](Knobs& knobs) {
    knobs.operation_time = absl::GetFlag(FLAGS_operation_time);
    knobs.parent_lag = knobs.child_linger = absl::GetFlag(FLAGS_lag);
  });
  const Server server(cloud);
  WriteEnvironment(std::filesystem::absolute(absl::GetFlag(FLAGS_dir)), server.host());
  cloud.MakeNew(Gallery());
  for (const std::string& parent : {Vault(), KustoCluster(), std::string(kBalancer)})
    cloud.Occupy(parent, absl::GetFlag(FLAGS_busy));
  int signal = 0;
  sigwait(&endings, &signal);
  PrintSummary(cloud);
}

}  // namespace
}  // namespace steady::sim

int main(int argc, char** argv) {
  absl::ParseCommandLine(argc, argv);
  try {
    steady::sim::Serve();
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
