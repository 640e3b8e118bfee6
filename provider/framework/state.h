#pragma once

#include "provider/framework/schema.h"

namespace steady {

// Brings stored state into the one form that plans rely on: both names of a setting hold its value,
// and an optional attribute holds its default or zero rather than null. What the service chooses is
// left as it was stored.
Value NormalizeState(const Attribute& root, const Value& state);

// The result of an apply: `planned`, with each unknown taken from `observed`. Where that has no
// value either, it becomes null.
Value FillUnknowns(const Value& planned, const Value& observed);

}  // namespace steady
