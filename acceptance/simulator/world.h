#pragma once

#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "acceptance/simulator/knobs.h"
#include "acceptance/simulator/pki.h"

namespace steady::sim {

struct Failure {
  std::string code;
  std::string message;
  std::string advice;
};

struct Operation {
  bool done = false;
  bool canceled = false;
  std::optional<Failure> failure;
  absl::Time started;
  std::string subject;
  std::string method;        // Of the request that began it. "" for another client's.
  bool by_location = false;  // Its status URL answers as a Location does.
};

struct Grant {
  std::string tenant;
  absl::Time expires;
  Key key;
};

// All that the simulated clouds hold. Time moves only in AdvanceTo. IDs ignore case.
class World {
 public:
  struct Object {
    std::string id;
    Json body;
    absl::Time created = absl::InfinitePast();
    absl::Time child_deleted = absl::InfinitePast();
    int change = 0;  // The number of the running change that its body shows, or 0.
  };

  explicit World(unsigned seed) : random_(seed) {}

  absl::Time now() const { return now_; }
  void AdvanceTo(absl::Time time);
  void After(absl::Duration delay, std::function<void()> event);

  Object* Find(const std::string& id);
  Object& Store(const std::string& id, Json body);
  void Erase(const std::string& id);
  void EraseUnder(const std::string& prefix);
  std::vector<Object*> Under(const std::string& prefix);
  // Directly in a collection, such as ".../galleries/g/images".
  std::vector<Object*> In(const std::string& collection);

  bool Busy(const std::string& id) const;
  void Occupy(const std::string& id, absl::Duration duration);

  // Starts the operation of the request being served, and occupies `keys` while it runs. At its end
  // `finish` learns whether it succeeded: it does unless `failure` or an injected fault says not.
  std::string Begin(const std::string& subject, const std::vector<std::string>& keys,
                    std::optional<Failure> failure, std::function<void(bool)> finish);
  std::string Unique();
  std::string Timestamp(absl::Duration later = {}) const;

  Knobs knobs;
  std::map<std::string, Operation> operations;
  std::map<std::string, Grant> grants;  // By token, assertion or key ID.
  std::map<std::string, std::string> retry_tokens;
  std::map<std::string, absl::Time> bucket_full_at;  // Token buckets, by name.
  std::vector<Exchange> log;
  int changes = 0;  // How many have begun.
  // About the request being served.
  std::string base_url;
  std::string login_url;
  std::optional<Failure> injected_failure;
  bool injected_leaves_nothing = false;
  std::optional<absl::Duration> outside_duration;

 private:
  absl::Time now_;
  std::mt19937 random_;
  std::map<std::string, Object> objects_;
  std::map<std::string, absl::Time> busy_until_;
  std::multimap<absl::Time, std::function<void()>> events_;
};

std::string ParentOf(const std::string& id);
std::string NameOf(const std::string& id);

}  // namespace steady::sim
