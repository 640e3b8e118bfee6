#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/mutex.h"
#include "engine/runtime.h"
#include "intercept/arm/intent.h"
#include "transport/retry/retry.h"

namespace steady::arm {

// One method on one object is held for at most this long in a run.
inline constexpr absl::Duration kLongestHold = absl::Minutes(1);

// For how long each method on each object has been held, and which resources the run is writing
// under. Thread-safe.
class HoldLog {
 public:
  explicit HoldLog(Runtime& runtime) : runtime_(runtime) {}

  // A read has worked, so its next fault may be held anew.
  void Forget(const Intent& intent);
  // The run has a write under way on the top-level resource with `key`, until the result is
  // destroyed.
  ScopeGuard Occupy(const std::string& key);

 private:
  friend class Hold;

  struct Account {
    uint64_t serial = 0;
    Backoff backoff;
    absl::Duration used;
  };

  bool IsOccupied(const std::string& key);
  // The same as Occupy, but not active if the run has another write under way there.
  ScopeGuard TryOccupy(const std::string& key);
  ScopeGuard Vacating(const std::string& key);

  Runtime& runtime_;
  Mutex mutex_;
  std::map<std::string, Account> accounts_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, int> occupants_ ABSL_GUARDED_BY(mutex_);
};

// Keeps the provider waiting for one reply. The time from its first pause to its end is charged to
// the method and the object. Not thread-safe.
class Hold {
 public:
  // `context` is stopped when the provider hangs up, and `stopped` is set by the CLI's Stop. All
  // must outlive it.
  Hold(HoldLog& log, const Intent& intent, const Context& context, const std::atomic<bool>& stopped)
      : log_(log), intent_(intent), context_(context), stopped_(stopped) {}
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold();

  // Whether anything more may be sent.
  bool is_live() const { return !stopped_ && context_.Check().ok(); }

  // Tells the user of `failure`, and backs off for at most `limit`. False if the hold is over.
  bool Pause(const Status& failure, absl::Duration limit = absl::InfiniteDuration());
  // After a pause, waits until the run's other writes under `key` have ended, and occupies it. They
  // may not be the cause, so it goes ahead anyway after a while. Not active if the hold ends first.
  ScopeGuard TakeTurn(const std::string& key);

 private:
  absl::Duration TimeLeft();

  HoldLog& log_;
  const Intent& intent_;
  const Context& context_;
  const std::atomic<bool>& stopped_;
  std::optional<absl::Time> began_;
  uint64_t serial_ = 0;
};

}  // namespace steady::arm
