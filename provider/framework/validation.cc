#include "provider/framework/validation.h"

#include "absl/strings/str_cat.h"
#include "provider/framework/equivalence.h"

namespace steady {
namespace {

void ValidateObject(const Attribute& object, const Value& config, const AttributePath& path,
                    Diagnostics& diagnostics);

void ValidateScalar(const Attribute& attribute, const Value& value, const AttributePath& path,
                    Diagnostics& diagnostics) {
  if (value.is_null() || value.HasUnknown()) return;
  const auto refuse = [&](absl::string_view expectation) {
    diagnostics.Error(absl::StrCat("Invalid ", attribute.name),
                      absl::StrCat("`", attribute.name, "` must be ", expectation,
                                   attribute.sensitive ? "" : ", not " + value.ToString(), "."),
                      path);
  };
  if (attribute.kind == Kind::kInteger && Value(value.integer()) != value) {
    return refuse("a whole number");
  }
  for (const Check& check : attribute.checks) {
    if (!check.holds(value)) return refuse(check.expectation);
  }
}

void ValidateBlocks(const Attribute& list, const Value& blocks, const AttributePath& path,
                    Diagnostics& diagnostics) {
  const int count = static_cast<int>(blocks.list().size());
  for (int i = 0; i < count; ++i) {
    const Value& block = blocks.At(i);
    ValidateObject(list, block, path / i, diagnostics);
    if (!list.key.empty() &&
        Counterpart(list, blocks, block, i).value_or(i) != static_cast<size_t>(i)) {
      diagnostics.Error(
          absl::StrCat("Duplicate ", list.name),
          absl::StrCat("An earlier `", list.name, "` block already has the ", list.key, " ",
                       block[list.key].ToString(), ", perhaps spelt another way."),
          path / i / list.key);
    }
  }
}

void ValidateAlias(const Attribute& alias, const Value& config, const AttributePath& path,
                   Diagnostics& diagnostics) {
  const Value& value = config[alias.name];
  const Value& original = config[alias.alias_of];
  if (original.is_null() || original.HasUnknown() || value.HasUnknown() ||
      Equivalent(alias, value, original)) {
    return;
  }
  diagnostics.Error("Conflicting arguments",
                    absl::StrCat("`", alias.name, "` and `", alias.alias_of,
                                 "` are the same setting, but have different values. Remove one."),
                    path);
}

void ValidateObject(const Attribute& object, const Value& config, const AttributePath& parent,
                    Diagnostics& diagnostics) {
  for (const Attribute& child : object.children) {
    const Value& value = config[child.name];
    if (value.is_null() || value.is_unknown()) continue;
    const AttributePath path = parent / child.name;
    if (!child.deprecation.empty()) {
      diagnostics.Warning("Argument is deprecated", child.deprecation, path);
    }
    if (!child.alias_of.empty()) ValidateAlias(child, config, path, diagnostics);
    if (child.kind == Kind::kObject) {
      ValidateObject(child, value, path, diagnostics);
    } else if (child.kind == Kind::kBlockList) {
      ValidateBlocks(child, value, path, diagnostics);
    } else if (value.is_list()) {
      for (const Value& element : value.list()) ValidateScalar(child, element, path, diagnostics);
    } else if (!IsUnset(child, value)) {
      ValidateScalar(child, value, path, diagnostics);
    } else if (child.presence == Presence::kRequired) {
      diagnostics.Error(absl::StrCat("Invalid ", child.name),
                        absl::StrCat("`", child.name, "` must not be empty."), path);
    }
  }
}

}  // namespace

void ValidateConfig(const Attribute& root, const Value& config, Diagnostics& diagnostics) {
  ValidateObject(root, config, {}, diagnostics);
}

}  // namespace steady
