#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace steady::sim {

using Json = nlohmann::json;
using Fields = std::map<std::string, std::string>;

struct Request {
  // Each is decoded.
  std::vector<std::string> Segments() const;
  // The decoded segments, joined. A "/" inside one stays "%2F".
  std::string Path() const;
  std::string Query(const std::string& name) const;
  std::string Header(const std::string& name) const;

  std::string method;
  std::string target;  // Path and query, as sent.
  Fields headers;      // Names in lower case.
  std::string body;
  int connection = 0;
};

struct Response {
  enum class Delivery { kWhole, kReset, kStall };

  int status = 200;
  Fields headers;
  std::string body;
  Delivery delivery = Delivery::kWhole;
};

Response Reply(int status, const Json& body);
// An empty object if `text` is not a JSON object.
Json ParseObject(const std::string& text);
Fields ParseForm(const std::string& text);
// By JSON pointer; null or "" if absent.
const Json& At(const Json& json, const std::string& pointer);
std::string Text(const Json& json, const std::string& pointer);
std::string Lower(const std::string& text);

}  // namespace steady::sim
