#include <cstdlib>

#include "acceptance/simulation/scenario.h"
#include "gtest/gtest.h"

namespace steady::test {
namespace {

unsigned FromVariable(const char* name, unsigned fallback) {
  const char* text = std::getenv(name);
  return text == nullptr ? fallback : std::stoul(text);
}

// STEADY_SEED is the first seed, and STEADY_SEEDS how many.
TEST(Simulation, KeepsItsInvariantsForAThousandSeeds) {
  const unsigned first = FromVariable("STEADY_SEED", 1);
  for (unsigned seed = first; seed < first + FromVariable("STEADY_SEEDS", 1000); ++seed) {
    const std::string broken = PlayScenario(seed);
    ASSERT_TRUE(broken.empty()) << broken << "\nReplay with STEADY_SEED=" << seed
                                << " STEADY_SEEDS=1 build/simulation_test";
  }
}

}  // namespace
}  // namespace steady::test
