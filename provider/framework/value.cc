#include "provider/framework/value.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace steady {
namespace {

template <typename T>
const T& Empty() {
  static const T* const kEmpty = new T();
  return *kEmpty;
}

}  // namespace

Value::Value(List value) : data_(std::make_shared<const List>(std::move(value))) {}
Value::Value(Map value) : data_(std::make_shared<const Map>(std::move(value))) {}

Value Value::Unknown() {
  Value value;
  value.data_ = UnknownTag{};
  return value;
}

bool Value::IsZero() const {
  if (is_number()) return number() == 0;
  return !is_unknown() && !boolean() && string().empty() && list().empty() && map().empty();
}

bool Value::HasUnknown() const {
  return is_unknown() ||
         std::any_of(list().begin(), list().end(), [](auto& v) { return v.HasUnknown(); }) ||
         std::any_of(map().begin(), map().end(), [](auto& m) { return m.second.HasUnknown(); });
}

bool Value::boolean() const { return is_bool() && std::get<bool>(data_); }

double Value::number() const {
  if (is_integer()) return static_cast<double>(std::get<int64_t>(data_));
  if (Holds<double>()) return std::get<double>(data_);
  double parsed = 0;
  return is_decimal() && absl::SimpleAtod(string(), &parsed) ? parsed : 0;
}

int64_t Value::integer() const {
  if (is_integer()) return std::get<int64_t>(data_);
  constexpr double kLargest = 9e18;
  const double value = number();
  return value > -kLargest && value < kLargest ? static_cast<int64_t>(value) : 0;
}

const std::string& Value::string() const {
  if (is_decimal()) return std::get<Decimal>(data_).text;
  return is_string() ? std::get<std::string>(data_) : Empty<std::string>();
}

const Value::List& Value::list() const {
  return is_list() ? *std::get<std::shared_ptr<const List>>(data_) : Empty<List>();
}

const Value::Map& Value::map() const {
  return is_map() ? *std::get<std::shared_ptr<const Map>>(data_) : Empty<Map>();
}

const Value& Value::operator[](absl::string_view name) const {
  if (is_unknown()) return *this;
  const auto found = map().find(std::string_view(name.data(), name.size()));
  return found == map().end() ? Empty<Value>() : found->second;
}

const Value& Value::At(size_t index) const {
  if (is_unknown()) return *this;
  return index < list().size() ? list()[index] : Empty<Value>();
}

void Value::Set(const std::string& name, Value value) {
  Map members = map();
  members[name] = std::move(value);
  *this = std::move(members);
}

bool operator==(const Value& a, const Value& b) {
  if (a.is_integer() && b.is_integer()) return a.integer() == b.integer();
  if (a.is_number() && b.is_number()) return a.number() == b.number();
  return a.data_.index() == b.data_.index() && a.boolean() == b.boolean() &&
         a.string() == b.string() && a.list() == b.list() && a.map() == b.map();
}

std::string Value::ToString() const {
  if (is_null()) return "null";
  if (is_unknown()) return "(known after apply)";
  if (is_bool()) return boolean() ? "true" : "false";
  if (is_integer()) return absl::StrCat(integer());
  if (is_decimal()) return string();
  if (is_number()) return absl::StrCat(number());
  if (is_string()) {
    return absl::StrCat("\"",
                        absl::StrReplaceAll(string(), {{"\\", "\\\\"},
                                                       {"\"", "\\\""},
                                                       {"\n", "\\n"},
                                                       {"\r", "\\r"},
                                                       {"${", "$${"},
                                                       {"%{", "%%{"}}),
                        "\"");
  }
  std::vector<std::string> parts;
  for (const Value& element : list()) parts.push_back(element.ToString());
  for (const auto& [name, member] : map()) parts.push_back(name + " = " + member.ToString());
  return absl::StrCat(is_list() ? "[" : "{", absl::StrJoin(parts, ", "), is_list() ? "]" : "}");
}

}  // namespace steady
