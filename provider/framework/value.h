#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "absl/strings/string_view.h"

namespace steady {

// A Terraform value. Null and unknown may stand at any depth. Lists and sets are both List, maps
// and objects both Map: the schema tells them apart. Immutable below the top, so copies are cheap.
//
// Accessors never fail: asked for the wrong kind, they give that kind's zero.
class Value {
 public:
  using List = std::vector<Value>;
  using Map = std::map<std::string, Value, std::less<>>;
  // A number that the CLI sent as text, because no int64 or double is exactly equal to it.
  struct Decimal {
    std::string text;
  };

  // NOLINTBEGIN(google-explicit-constructor): values are written as literals in declarations.
  Value() = default;
  Value(bool value) : data_(value) {}
  Value(int value) : data_(int64_t{value}) {}
  Value(int64_t value) : data_(value) {}
  Value(double value) : data_(value) {}
  Value(Decimal value) : data_(std::move(value)) {}
  Value(std::string value) : data_(std::move(value)) {}
  Value(const char* value) : data_(std::string(value)) {}
  Value(List value);
  Value(Map value);
  // NOLINTEND(google-explicit-constructor)
  static Value Unknown();

  bool is_null() const { return Holds<std::monostate>(); }
  bool is_unknown() const { return Holds<UnknownTag>(); }
  bool is_bool() const { return Holds<bool>(); }
  bool is_integer() const { return Holds<int64_t>(); }
  bool is_decimal() const { return Holds<Decimal>(); }
  bool is_number() const { return is_integer() || is_decimal() || Holds<double>(); }
  bool is_string() const { return Holds<std::string>(); }
  bool is_list() const { return Holds<std::shared_ptr<const List>>(); }
  bool is_map() const { return Holds<std::shared_ptr<const Map>>(); }

  // Null, false, 0, "" or an empty collection. An unknown is not zero.
  bool IsZero() const;
  // Known, and not zero.
  bool IsSet() const { return !is_unknown() && !IsZero(); }
  bool HasUnknown() const;

  bool boolean() const;
  double number() const;
  int64_t integer() const;
  const std::string& string() const;  // Also a Decimal's text.
  const List& list() const;
  const Map& map() const;

  // A member or an element: null if there is none, unknown if this value is.
  const Value& operator[](absl::string_view name) const;
  const Value& At(size_t index) const;
  void Set(const std::string& name, Value value);

  // Numbers compare by magnitude, whatever their form. Two unknowns are equal.
  friend bool operator==(const Value& a, const Value& b);

  // In the configuration language's notation.
  std::string ToString() const;

 private:
  struct UnknownTag {};
  template <typename T>
  bool Holds() const {
    return std::holds_alternative<T>(data_);
  }

  std::variant<std::monostate, UnknownTag, bool, int64_t, double, Decimal, std::string,
               std::shared_ptr<const List>, std::shared_ptr<const Map>>
      data_;
};

}  // namespace steady
