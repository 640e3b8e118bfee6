#include "acceptance/fuzz/targets.h"
#include "acceptance/harness/workspace.h"

namespace steady::test {
namespace {

TEST(FuzzCorpus, EverySeedAndEveryFindingPasses) {
  for (const auto& [name, target] : fuzz::Targets()) {
    const Strings files = Entries(SourcePath("acceptance/fuzz/corpus/" + name));
    EXPECT_NE(files, Strings()) << name;
    for (const std::string& file : files) EXPECT_TRUE(target(Slurp(file))) << file;
  }
}

}  // namespace
}  // namespace steady::test
