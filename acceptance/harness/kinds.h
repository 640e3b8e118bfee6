#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "acceptance/simulator/cloud.h"

namespace steady::test {

// What tests need to know about a resource type, and its configurations in acceptance/configs.
struct Kind {
  // Of the object that the minimal configuration numbers `index`: in the simulator, and in state.
  std::string Name(int index) const;
  std::string Id(int index) const { return collection + "/" + Name(index); }
  std::string StateId(int index) const;
  std::string Address() const { return type + ".this"; }
  bool is_oci() const { return name == "backend"; }
  const char* create_method() const { return is_oci() ? "POST" : "PUT"; }

  // Has someone else create object `index`, with other settings. True if the service accepted that.
  bool CreateAsRival(sim::Cloud& cloud, int index) const;
  // Makes the service refuse creates for a while, in the way that users report.
  void Obstruct(sim::Cloud& cloud, absl::Duration duration) const;
  // The numbered objects that exist.
  std::vector<std::string> Existing(sim::Cloud& cloud) const;

  std::string name;
  std::string type;
  std::string parent;
  std::string collection;
  std::string rival_body;
};

const std::vector<Kind>& AllKinds();
const Kind& KindNamed(const std::string& name);

inline std::ostream& operator<<(std::ostream& out, const Kind& kind) { return out << kind.name; }

#define FOR_EACH_KIND(suite)                                           \
  INSTANTIATE_TEST_SUITE_P(Each, suite, testing::ValuesIn(AllKinds()), \
                           testing::PrintToStringParamName())

// Faults.
sim::Response ErrorReply(int status, const std::string& code,
                         const std::string& message = "Injected.");
sim::Fault FailedOperation(const std::string& method, const std::string& path,
                           const std::string& code, const std::string& message = "Injected.");
sim::Fault LostReply(const std::string& method, const std::string& path);

}  // namespace steady::test
