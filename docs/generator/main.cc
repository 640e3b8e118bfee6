// Writes the generated pages into a folder, or checks that it holds them.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "docs/generator/pages.h"

int main(int argc, char** argv) {
  const std::string mode = argc == 3 ? argv[1] : "";
  if (mode != "write" && mode != "check") {
    std::cerr << "usage: steady-docs write|check FOLDER\n";
    return 2;
  }
  int stale = 0;
  for (const auto& [name, text] : steady::GeneratedPages()) {
    const std::filesystem::path path = std::filesystem::path(argv[2]) / name;
    if (std::error_code ignored; mode == "write") {
      std::filesystem::create_directories(path.parent_path(), ignored);
      std::ofstream(path) << text;
    }
    std::ostringstream found;
    found << std::ifstream(path).rdbuf();
    if (found.str() == text) continue;
    std::cerr << path << " is stale. Run: cmake --build build --target docs\n";
    ++stale;
  }
  return stale == 0 ? 0 : 1;
}
