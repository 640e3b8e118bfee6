#include "intercept/arm/hold.h"

#include <algorithm>

#include "base/log.h"

namespace steady::arm {
namespace {

constexpr absl::Duration kLongestPause = absl::Seconds(15);
constexpr absl::Duration kLongestWaitForTurn = absl::Seconds(20);

std::string AccountKey(const Intent& intent) { return intent.method + " " + intent.path.key(); }

}  // namespace

void HoldLog::Forget(const Intent& intent) {
  const MutexLock lock(mutex_);
  accounts_.erase(AccountKey(intent));
}

ScopeGuard HoldLog::Vacating(const std::string& key) {
  return ScopeGuard([this, key] {
    if (const MutexLock lock(mutex_); --occupants_[key] == 0) occupants_.erase(key);
    runtime_.clock.Wake();
  });
}

ScopeGuard HoldLog::Occupy(const std::string& key) {
  const MutexLock lock(mutex_);
  ++occupants_[key];
  return Vacating(key);
}

ScopeGuard HoldLog::TryOccupy(const std::string& key) {
  const MutexLock lock(mutex_);
  return occupants_.emplace(key, 1).second ? Vacating(key) : ScopeGuard();
}

bool HoldLog::IsOccupied(const std::string& key) {
  const MutexLock lock(mutex_);
  return occupants_.contains(key);
}

Hold::~Hold() {
  if (!began_) return;
  log_.runtime_.Emit(WaitEnded{serial_});
  const MutexLock lock(log_.mutex_);
  const auto account = log_.accounts_.find(AccountKey(intent_));
  if (account != log_.accounts_.end()) account->second.used += context_.Now() - *began_;
}

absl::Duration Hold::TimeLeft() {
  const absl::Time now = context_.Now();
  const MutexLock lock(log_.mutex_);
  const auto account = log_.accounts_.find(AccountKey(intent_));
  const absl::Duration used =
      account == log_.accounts_.end() ? absl::ZeroDuration() : account->second.used;
  return kLongestHold - used - (now - began_.value_or(now));
}

bool Hold::Pause(const Status& failure, absl::Duration limit) {
  limit = std::min(limit, TimeLeft());
  const absl::Duration asked = failure.failure().service.retry_after;
  if (!is_live() || limit <= absl::ZeroDuration() || asked > limit) return false;
  absl::Duration wait;
  {
    const std::string key = AccountKey(intent_);
    const MutexLock lock(log_.mutex_);
    HoldLog::Account& account =
        log_.accounts_.try_emplace(key, HoldLog::Account{0, Backoff(context_, key)}).first->second;
    if (account.serial == 0) account.serial = ++log_.runtime_.writes_begun;
    if (!began_) serial_ = account.serial;
    wait = std::clamp(std::min(account.backoff.Next(), kLongestPause), asked, limit);
  }
  if (!began_) began_ = context_.Now();
  log_.runtime_.Emit(Wait{serial_, Wait::Cause::kHold, intent_.What(), intent_.path.TopLevel().id(),
                          failure.message(), failure.failure().service.Code()});
  Log(LogLevel::kInfo, intent_.What(), ": holding it for ", Readable(wait), ". ",
      failure.message());
  context_.WithTimeout(wait).Await([this] { return stopped_.load(); }).IgnoreError();
  return is_live();
}

ScopeGuard Hold::TakeTurn(const std::string& key) {
  const Context limited = context_.WithTimeout(std::min(kLongestWaitForTurn, TimeLeft()));
  do {
    if (ScopeGuard turn = log_.TryOccupy(key); turn.active()) return turn;
  } while (limited.Await([&] { return stopped_ || !log_.IsOccupied(key); }).ok() && !stopped_);
  return TimeLeft() > absl::ZeroDuration() ? log_.Occupy(key) : ScopeGuard();
}

}  // namespace steady::arm
