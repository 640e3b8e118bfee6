#include "acceptance/simulator/message.h"

#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace steady::sim {
namespace {

std::string Unescape(absl::string_view text) {
  std::string plain;
  for (size_t percent = text.find('%'); percent != absl::string_view::npos;
       percent = text.find('%')) {
    plain +=
        std::string(text.substr(0, percent)) + absl::HexStringToBytes(text.substr(percent + 1, 2));
    text.remove_prefix(std::min(percent + 3, text.size()));
  }
  return plain + std::string(text);
}

std::string Lookup(const Fields& fields, const std::string& name) {
  return fields.contains(name) ? fields.at(name) : "";
}

}  // namespace

std::vector<std::string> Request::Segments() const {
  std::vector<std::string> segments =
      absl::StrSplit(target.substr(0, target.find('?')), '/', absl::SkipEmpty());
  for (std::string& segment : segments) segment = Unescape(segment);
  return segments;
}

std::string Request::Path() const {
  std::string path;
  for (const std::string& segment : Segments())
    path += "/" + absl::StrReplaceAll(segment, {{"/", "%2F"}});
  return path;
}

std::string Request::Query(const std::string& name) const {
  const size_t mark = target.find('?');
  return mark == std::string::npos ? "" : Lookup(ParseForm(target.substr(mark + 1)), name);
}

std::string Request::Header(const std::string& name) const { return Lookup(headers, name); }

Response Reply(int status, const Json& body) {
  return {status,
          {{"content-type", "application/json; charset=utf-8"}},
          body.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

Json ParseObject(const std::string& text) {
  Json json = Json::parse(text, nullptr, false);
  return json.is_object() ? json : Json::object();
}

Fields ParseForm(const std::string& text) {
  Fields fields;
  for (const absl::string_view pair : absl::StrSplit(text, '&', absl::SkipEmpty())) {
    std::pair<std::string, std::string> field = absl::StrSplit(pair, absl::MaxSplits('=', 1));
    std::replace(field.second.begin(), field.second.end(), '+', ' ');
    fields[Unescape(field.first)] = Unescape(field.second);
  }
  return fields;
}

const Json& At(const Json& json, const std::string& pointer) {
  static const Json kNull;
  const Json::json_pointer path(pointer);
  return json.contains(path) ? json.at(path) : kNull;
}

std::string Text(const Json& json, const std::string& pointer) {
  const Json& value = At(json, pointer);
  return value.is_string() ? value.get<std::string>() : "";
}

std::string Lower(const std::string& text) { return absl::AsciiStrToLower(text); }

}  // namespace steady::sim
