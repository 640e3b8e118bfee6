// libFuzzer's entry point. STEADY_FUZZ_TARGET names the target.
#include <cstdint>
#include <cstdlib>

#include "acceptance/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const kName = std::getenv("STEADY_FUZZ_TARGET");
  static const steady::fuzz::Target kTarget =
      steady::fuzz::Targets().at(kName == nullptr ? "values" : kName);
  if (!kTarget(std::string(data, data + size))) std::abort();
  return 0;
}
