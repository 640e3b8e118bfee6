#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace steady {

// From the top of a block down to an attribute: names, and indexes into lists.
using AttributePath = std::vector<std::variant<std::string, int>>;

inline AttributePath operator/(AttributePath path, AttributePath::value_type step) {
  path.push_back(std::move(step));
  return path;
}

struct Diagnostic {
  bool is_error = true;
  std::string summary;
  std::string detail;
  AttributePath path;
};

// What one call has to tell the user.
class Diagnostics {
 public:
  void Add(Diagnostic diagnostic) { all_.push_back(std::move(diagnostic)); }
  void Error(std::string summary, std::string detail, AttributePath path = {}) {
    Add({true, std::move(summary), std::move(detail), std::move(path)});
  }
  void Warning(std::string summary, std::string detail, AttributePath path = {}) {
    Add({false, std::move(summary), std::move(detail), std::move(path)});
  }

  bool HasError() const {
    return std::any_of(all_.begin(), all_.end(), [](const Diagnostic& d) { return d.is_error; });
  }
  const std::vector<Diagnostic>& all() const { return all_; }

 private:
  std::vector<Diagnostic> all_;
};

}  // namespace steady
