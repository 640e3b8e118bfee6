#pragma once

#include <string>

namespace steady::test {

// Plays a few applies of a random workload under random faults, stops, kills and outside writers,
// then a clean one. The course depends on `seed` alone. Returns "", or the first broken invariant
// with the story that led to it.
std::string PlayScenario(unsigned seed);

}  // namespace steady::test
