#pragma once

#include "proto/tfplugin6.pb.h"
#include "provider/framework/diagnostics.h"
#include "provider/framework/schema.h"

namespace steady {

// Between the protocol's messages and the framework's types.

// Null, with an error, if it does not fit `type`.
Value FromProto(const Attribute& type, const tfplugin6::Encoded& encoded, Diagnostics& diagnostics);

void ToProto(const Value& value, tfplugin6::Encoded& out);
void ToProto(const AttributePath& path, tfplugin6::Path& out);
void ToProto(const Diagnostic& diagnostic, tfplugin6::Finding& out);
void ToProto(const Attribute& block, tfplugin6::BlockSpec& out);

}  // namespace steady
