#include "base/fake_clock.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>

namespace steady {
namespace {
constexpr absl::Time kStart = absl::FromUnixSeconds(1'800'000'000);
}  // namespace

FakeClock::FakeClock() : now_(kStart) {}

FakeClock::~FakeClock() { Join(); }

void FakeClock::PassTurn() {
  auto next = std::find_if(waiters_.begin(), waiters_.end(),
                           [&](Waiter* w) { return w->deadline <= now_ || w->ready(); });
  if (next == waiters_.end()) {
    next = std::min_element(waiters_.begin(), waiters_.end(),
                            [](Waiter* a, Waiter* b) { return a->deadline < b->deadline; });
    if ((*next)->deadline == absl::InfiniteFuture()) {
      std::fputs("FakeClock: every thread waits for ever\n", stderr);
      std::abort();
    }
    now_ = (*next)->deadline;
  }
  (*next)->running = true;
  (*next)->turn.notify_one();
  waiters_.erase(next);
}

bool FakeClock::Await(absl::FunctionRef<bool()> ready, absl::Time deadline) {
  if (ready()) return true;
  Waiter self{.ready = ready, .deadline = deadline};
  std::unique_lock lock(mutex_);
  waiters_.push_back(&self);
  PassTurn();
  self.turn.wait(lock, [&] { return self.running; });
  lock.unlock();
  return ready();
}

void FakeClock::Spawn(std::function<void()> body) {
  auto waiter = std::make_shared<Waiter>();
  waiter->ready = [] { return true; };
  waiters_.push_back(waiter.get());
  ++unfinished_;
  threads_.emplace_back([this, waiter, body = std::move(body)]() mutable {
    std::unique_lock lock(mutex_);
    waiter->turn.wait(lock, [&] { return waiter->running; });
    lock.unlock();
    body();
    body = nullptr;
    lock.lock();
    --unfinished_;
    PassTurn();
  });
}

void FakeClock::Join() {
  Await([&] { return unfinished_ == 0; }, absl::InfiniteFuture());
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

void FakeClock::Sleep(absl::Duration duration) {
  Await([] { return false; }, now_ + duration);
}

absl::Duration FakeClock::Elapsed() const { return now_ - kStart; }

}  // namespace steady
