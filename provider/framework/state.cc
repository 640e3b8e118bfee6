#include "provider/framework/state.h"

namespace steady {

Value NormalizeState(const Attribute& root, const Value& state) {
  Value::Map members = state.map();
  for (const Attribute& alias : root.children) {
    if (!alias.alias_of.empty() && members[alias.alias_of].IsZero() &&
        !members[alias.name].is_null()) {
      members[alias.alias_of] = members[alias.name];
    }
  }
  for (const Attribute& child : root.children) {
    Value& value = members[child.name];
    if (child.kind == Kind::kBlockList) {
      Value::List blocks;
      for (const Value& block : value.list()) blocks.push_back(NormalizeState(child, block));
      value = std::move(blocks);
    } else if (value.is_null() &&
               (child.presence == Presence::kOptional || child.presence == Presence::kSticky)) {
      value = child.Fallback();
    }
  }
  for (const Attribute& alias : root.children) {
    if (!alias.alias_of.empty()) members[alias.name] = members[alias.alias_of];
  }
  return members;
}

Value FillUnknowns(const Value& planned, const Value& observed) {
  if (planned.is_unknown()) return observed.HasUnknown() ? Value() : observed;
  if (!planned.HasUnknown()) return planned;
  if (planned.is_list()) {
    Value::List elements;
    for (const Value& element : planned.list()) {
      elements.push_back(FillUnknowns(element, observed.At(elements.size())));
    }
    return elements;
  }
  Value::Map members;
  for (const auto& [name, member] : planned.map())
    members[name] = FillUnknowns(member, observed[name]);
  return members;
}

}  // namespace steady
