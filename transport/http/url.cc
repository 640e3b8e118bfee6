#include "transport/http/url.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace steady {
namespace {

// The host, and all that follows it.
std::pair<absl::string_view, absl::string_view> SplitAtPath(absl::string_view url) {
  const size_t scheme = url.find("://");
  if (absl::StartsWith(url, "/") || scheme == absl::string_view::npos) return {"", url};
  url.remove_prefix(scheme + 3);
  const size_t end = std::min(url.find_first_of("/?#"), url.size());
  return {url.substr(0, end), url.substr(end)};
}

}  // namespace

std::string PercentEncode(absl::string_view text, absl::string_view also_safe) {
  std::string encoded;
  for (const char c : text) {
    if (absl::ascii_isalnum(c) || absl::StrContains("-._~", c) || absl::StrContains(also_safe, c)) {
      encoded += c;
    } else {
      absl::StrAppendFormat(&encoded, "%%%02X", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

std::string PercentDecode(absl::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '%' && i + 2 < text.size() && absl::ascii_isxdigit(text[i + 1]) &&
        absl::ascii_isxdigit(text[i + 2])) {
      decoded += absl::HexStringToBytes(text.substr(i + 1, 2));
      i += 2;
    } else {
      decoded += text[i];
    }
  }
  return decoded;
}

std::string FormEncode(const std::map<std::string, std::string>& fields) {
  std::string form;
  for (const auto& [name, value] : fields) {
    absl::StrAppend(&form, form.empty() ? "" : "&", name, "=", PercentEncode(value));
  }
  return form;
}

std::string WithQuery(std::string url, const std::map<std::string, std::string>& fields) {
  for (const auto& [name, value] : fields) {
    if (absl::StrContains(url, "?" + name + "=") || absl::StrContains(url, "&" + name + "="))
      continue;
    absl::StrAppend(&url, absl::StrContains(url, '?') ? "&" : "?", name, "=", PercentEncode(value));
  }
  return url;
}

std::string PathAndQuery(absl::string_view url) {
  const absl::string_view rest = SplitAtPath(url).second;
  return (absl::StartsWith(rest, "/") ? "" : "/") + PercentEncode(rest, "!$%&'()*+,/:;=?@[]");
}

std::string HostOf(absl::string_view url) { return std::string(SplitAtPath(url).first); }

std::string WithoutQuery(absl::string_view url) {
  return std::string(url.substr(0, url.find('?')));
}

bool IsPathSegment(absl::string_view name) {
  return !name.empty() && name != "." && name != ".." &&
         std::none_of(name.begin(), name.end(), [](char c) { return absl::ascii_iscntrl(c); });
}

}  // namespace steady
