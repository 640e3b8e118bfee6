#include "provider/framework/equivalence.h"

#include <algorithm>

namespace steady {
namespace {

Value Canonical(const Attribute& attribute, const Value& given) {
  Value value = Effective(attribute, given);
  if (attribute.canonical) value = attribute.canonical(value);
  if (value.is_map()) {
    Value::Map members = value.map();
    std::erase_if(members, [](const auto& member) { return member.second.is_null(); });
    return members;
  }
  if (!value.is_list()) return value;
  Value::List elements = value.list();
  std::erase(elements, Value());
  if (attribute.kind == Kind::kStringSet) {
    std::sort(elements.begin(), elements.end(),
              [](const Value& a, const Value& b) { return a.string() < b.string(); });
  }
  return elements;
}

bool EquivalentObjects(const Attribute& object, const Value& a, const Value& b) {
  return std::all_of(object.children.begin(), object.children.end(), [&](const Attribute& child) {
    return Equivalent(child, a[child.name], b[child.name]);
  });
}

Value WithoutEmptyBlocks(const Attribute& list, const Value& blocks) {
  Value::List kept = blocks.list();
  std::erase_if(kept, [&](const Value& block) { return EquivalentObjects(list, block, {}); });
  return kept;
}

bool EquivalentLists(const Attribute& list, const Value& a, const Value& b) {
  if (a.list().size() != b.list().size()) return false;
  std::vector<bool> taken(b.list().size());
  for (size_t i = 0; i < a.list().size(); ++i) {
    const std::optional<size_t> other = Counterpart(list, b, a.At(i), i);
    if (!other || taken[*other] || !EquivalentObjects(list, a.At(i), b.At(*other))) return false;
    taken[*other] = true;
  }
  return true;
}

}  // namespace

bool IsUnset(const Attribute& attribute, const Value& value) {
  return value.is_null() ||
         (value.IsZero() && !attribute.zero_is_a_value && !value.is_list() && !value.is_map());
}

Value Effective(const Attribute& attribute, const Value& value) {
  return IsUnset(attribute, value) ? attribute.Fallback() : value;
}

bool Equivalent(const Attribute& attribute, const Value& a, const Value& b) {
  if (a.HasUnknown() || b.HasUnknown()) return false;
  if (!attribute.is_block()) return Canonical(attribute, a) == Canonical(attribute, b);
  if (attribute.kind == Kind::kObject) return EquivalentObjects(attribute, a, b);
  if (attribute.max_items == 1) return EquivalentObjects(attribute, a.At(0), b.At(0));
  return EquivalentLists(attribute, WithoutEmptyBlocks(attribute, a),
                         WithoutEmptyBlocks(attribute, b));
}

std::optional<size_t> Counterpart(const Attribute& list, const Value& blocks, const Value& block,
                                  size_t index) {
  if (list.key.empty()) {
    return index < blocks.list().size() ? std::optional(index) : std::nullopt;
  }
  for (size_t i = 0; i < blocks.list().size(); ++i) {
    if (Equivalent(*list.Find(list.key), blocks.At(i)[list.key], block[list.key])) return i;
  }
  return std::nullopt;
}

}  // namespace steady
