#include "engine/operation.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "engine/object_service.h"

namespace steady {
namespace {

// A new operation's status may be refused for a moment. After this long, a refusal is final.
constexpr absl::Duration kPatienceForRefusal = absl::Seconds(30);
// How long to keep polling while the status request fails with errors that usually pass.
constexpr absl::Duration kPatienceForOutage = absl::Minutes(2);
// How long an object may be absent after its write was accepted. Some services show an object only
// once its operation has ended.
constexpr absl::Duration kPatienceForObject = absl::Minutes(5);

// Asks for an operation's status, and turns to the object once the status cannot be had.
class OperationWatch {
 public:
  OperationWatch(const Job& job, const Value& object, const Operation& operation,
                 absl::Duration age)
      : job_(job), object_(object), operation_(operation), begun_(job.context.Now() - age) {}

  StatusOr<Progress> Ask(const Context& context) {
    StatusOr<Progress> progress = job_.service.PollOnce(context, operation_);
    inferred_ = progress.ok() && progress->inferred;
    if (progress.ok()) failing_since_ = absl::InfiniteFuture();
    if (progress.ok() || IsOperationFailure(progress.status()) || !context.Check().ok())
      return progress;
    failing_since_ = std::min(failing_since_, context.Now());
    const bool outage = job_.Classify(progress.status()).kind == Verdict::Kind::kTransient;
    if (outage ? context.Now() - failing_since_ < kPatienceForOutage
               : context.Now() - begun_ < kPatienceForRefusal) {
      return progress;
    }
    inferred_ = true;
    StatusOr<Progress> seen = AskObject(context);
    // The object can be read, so the outage may be over. Only the status says why it failed.
    if (outage && IsOperationFailure(seen.status()) && !std::exchange(asked_why_, true))
      return Ask(context);
    return seen;
  }

  OperationEnd End(Status status) {
    if (status.timed_out()) {  // The last wait may have been long.
      const StatusOr<Progress> last = Ask(job_.ForLastLook().context);
      if (last.ok() ? last->done : IsOperationFailure(last.status())) status = last.status();
    }
    using Basis = OperationEnd::Basis;
    if (!status.ok() && !IsOperationFailure(status)) return {Basis::kStillRunning, status};
    return {inferred_ ? Basis::kObject : Basis::kStatus, status};
  }

 private:
  static bool IsOperationFailure(const Status& status) {
    const ServiceError* error = status.service_error();
    return error != nullptr && error->source == ServiceError::Source::kOperation;
  }

  StatusOr<Progress> AskObject(const Context& context) const {
    ASSIGN_OR_RETURN(const Json body, job_.service.Fetch(context, object_));
    const auto failure = [](const std::string& what) {
      return ToStatus({.source = ServiceError::Source::kOperation,
                       .message = "its status cannot be read, and the object " + what + "."});
    };
    if (body.is_null() && !operation_.deletes) {
      if (context.Now() - begun_ >= kPatienceForObject) return failure("does not exist");
      return Progress{.state = "its status cannot be read, and the object is not there yet"};
    }
    if (body.is_null()) return Progress::Done();
    if (job_.type.StageOf(body) == Stage::kFailed) return failure("is in the Failed state");
    return Progress{job_.type.StageOf(body) == Stage::kSucceeded,
                    "its status cannot be read, and the object is still changing"};
  }

  const Job& job_;
  const Value& object_;
  const Operation& operation_;
  const absl::Time begun_;
  absl::Time failing_since_ = absl::InfiniteFuture();
  bool inferred_ = false;
  bool asked_why_ = false;
};

}  // namespace

Ownership::Event OperationEnd::event() const {
  if (basis == Basis::kStillRunning) return Ownership::Event::kAccepted;
  if (basis == Basis::kObject) return Ownership::Event::kNoAnswer;
  return status.ok() ? Ownership::Event::kSucceeded : Ownership::Event::kFailed;
}

OperationEnd AwaitOperation(const Job& job, const std::string& what, const std::string& sort,
                            const Value& object, const Operation& operation) {
  OperationWatch watch(job, object, operation, absl::ZeroDuration());
  return watch.End(job.runtime.polls.Await(job.context, what, sort, operation,
                                           [&] { return watch.Ask(job.context); }));
}

OperationEnd AwaitEarlierOperation(const Job& job, const std::string& what, const Value& object,
                                   const Operation& operation) {
  OperationWatch watch(job, object, operation,
                       std::max(job.context.WallTime() - operation.started, absl::ZeroDuration()));
  return watch.End(
      job.runtime.polls.Poll(job.context, what, [&] { return watch.Ask(job.context); }));
}

}  // namespace steady
