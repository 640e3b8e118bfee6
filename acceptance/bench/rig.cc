#include "acceptance/bench/rig.h"

#include <set>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"

namespace steady::test {
namespace {

std::string Proc(const std::string& pid, const char* file) {
  try {
    return Slurp("/proc/" + pid + "/" + file);
  } catch (const std::exception&) {
    return "";  // It has just ended.
  }
}

double CpuSeconds(const std::string& pid) {
  const Strings fields = absl::StrSplit(Proc(pid, "stat"), ' ');
  return fields.size() < 15 ? 0 : (std::stod(fields[13]) + std::stod(fields[14])) / 100;
}

double PeakMib(const std::string& pid) {
  const std::string status = Proc(pid, "status");
  const size_t at = status.find("VmHWM:");
  return at == std::string::npos ? 0 : std::stod(status.substr(at + 6)) / 1024;
}

Strings Children(const std::string& pid) {
  Strings children;
  for (const std::string& task : Entries("/proc/" + pid + "/task")) {
    std::istringstream list(Proc(task.substr(sizeof "/proc"), "children"));
    for (std::string child; list >> child;) children.push_back(child);
  }
  return children;
}

void Check(const Result& result) {
  if (result.code != 0) throw std::runtime_error(result.output);
}

}  // namespace

std::string Measurement::Traffic() const {
  int writes = 0;
  int tokens = 0;
  std::set<int> connections;
  for (const sim::Exchange& exchange : log) {
    writes += exchange.is_write() ? 1 : 0;
    tokens += absl::EndsWith(exchange.path, "/token") ? 1 : 0;
    connections.insert(exchange.request.connection);
  }
  return absl::StrFormat("requests %d (writes %d, tokens %d), connections %d", log.size(), writes,
                         tokens, connections.size());
}

Rig::Rig(const std::string& binary, Served served, const std::string& upstream) {
  std::string missing = ws.UseCli(kTerraform);
  if (!upstream.empty())
    missing += ws.RequireUpstream(upstream, upstream == "oci" ? "8.3.0" : "4.74.0");
  if (!missing.empty()) throw std::runtime_error(missing + " is not installed");
  ws.UseBinary(binary);
  ws.variables.erase("GO_AZURE_SDK_SKIP_POLLING_DELAY");
  if (served == Served::kByUpstream) ws.HandToUpstream();
  Check(ws.Run({"init"}));
}

Measurement Rig::Time(const Strings& arguments) {
  cloud.ClearLog();
  const Result result = ws.Run(arguments);
  Check(result);
  Measurement measurement{absl::ToDoubleSeconds(result.elapsed), 0, cloud.Log()};
  std::map<std::string, double> sums;
  for (const sim::Exchange& write : cloud.Writes()) {
    double& sum = sums[write.path.substr(0, write.path.rfind('/'))];
    if (write.ends > write.time) sum += absl::ToDoubleSeconds(write.ends - write.time);
    measurement.floor = std::max(measurement.floor, sum);
  }
  return measurement;
}

Usage Rig::Watch(const Strings& arguments) {
  const std::unique_ptr<Process> process = ws.Start(arguments);
  const std::string cli = std::to_string(process->pid());
  Usage usage;
  std::map<std::string, double> cpu;
  while (PeakMib(cli) > 0) {
    for (const std::string& child : Children(cli)) {
      if (!absl::StrContains(Proc(child, "cmdline"), "terraform-provider-")) continue;
      usage.provider_peak_mib = std::max(usage.provider_peak_mib, PeakMib(child));
      cpu[child] = std::max(cpu[child], CpuSeconds(child));
    }
    usage.cli_cpu_seconds = std::max(usage.cli_cpu_seconds, CpuSeconds(cli));
    absl::SleepFor(absl::Milliseconds(5));
  }
  Check(process->Wait());
  for (const auto& child : cpu) usage.provider_cpu_seconds += child.second;
  return usage;
}

}  // namespace steady::test
