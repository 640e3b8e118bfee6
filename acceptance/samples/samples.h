#pragma once

#include <nlohmann/json.hpp>

#include "acceptance/harness/process.h"
#include "acceptance/simulator/message.h"

namespace steady::test {

// A file of replies recorded from Azure, or of facts about it. They are not part of this project.
inline sim::Json Sample(const std::string& name) {
  return sim::Json::parse(Slurp(STEADY_SAMPLES_DIR "/azure/" + name + ".json"));
}

inline sim::Json Recorded(const std::string& name) {
  return Sample("recorded/" + name).at("exchanges");
}

}  // namespace steady::test
