#include "intercept/arm/write.h"

#include <tuple>
#include <utility>

#include "engine/job.h"
#include "transport/azure/arm_error.h"
#include "transport/azure/arm_operation.h"
#include "transport/azure/error_kinds.h"

namespace steady::arm {
namespace {

using Event = Ownership::Event;
using Kind = TrackedOperation::Kind;
using Presence = ObjectLog::Presence;
using Source = ServiceError::Source;
using Step = CallLog::Step;

constexpr char kNoReply[] = "NoReply";

bool MayHaveActed(const Status& failure) {
  const ServiceError* error = failure.service_error();
  return error != nullptr ? error->MayHaveActed() : failure.Is(Failure::Cause::kTooLarge);
}

bool IsStreamed(const StatusOr<HttpResponse>& reply) { return reply.ok() && reply->streamed; }

}  // namespace

Write::Write(Outlet& outlet, Intent intent)
    : outlet_(outlet), intent_(std::move(intent)), callers_(outlet.calls.CallersOf(intent_.path)) {}

// ---- What becomes of each attempt

void Write::Tell(Event event, const Mark& mark) {
  if (!creates_) return;
  const std::string& id = intent_.path.id();
  if (event != Event::kSending) {
    if (callers_.create) callers_.create->On(id, event, mark);
  } else if (callers_.create) {
    callers_.create->BeforeSending(id);
  } else {
    outlet_.memory.runtime.journal->End(id);
  }
}

std::string Write::LookFirst(const Context& context, const HttpRequest& request) {
  // The provider waits before it repeats a create, and does not look again.
  if (!intent_.makes_object || (!repeats_create_ && presence() != Presence::kUnknown)) return "";
  const HttpRequest look = OwnGet(request, url_);
  const StatusOr<HttpResponse> reply = outlet_.Read(context, Intent::Of(look), look);
  return FailureOf(reply).ok() ? reply->body : "";
}

void Write::FollowOn(const Context& context, Write& earlier) {
  const StatusOr<Turnstile::Pass> pass = earlier.turn_.Enter(context);
  if (!pass.ok() || earlier.intent_.method != intent_.method || earlier.operation_) return;
  // Other calls with the object's names may begin or end between a lost delete and its repeat.
  if (deletes()) was_lost_ = earlier.was_lost_;
  if (earlier.callers_.calls != callers_.calls) return;
  repeats_create_ =
      callers_.match == Callers::Match::kOwn && (earlier.creates_ || earlier.repeats_create_);
  follows_loss_ = earlier.state_ == State::kLost;
  was_lost_ = earlier.was_lost_;
  seen_absent_ = earlier.seen_absent_;
  may_be_running_ = earlier.may_be_running_;
}

bool Write::WouldOverwrite(const std::string& object, const HttpRequest& request) {
  if (!repeats_create_ || presence() != Presence::kPresent) return false;
  const bool may_be_ours = was_lost_ && !seen_absent_ && !Contradicts(object, request.body);
  // Only the repeat that comes right after a lost attempt may go ahead. Later, a pick-up decides.
  if (may_be_ours && follows_loss_) return false;
  if (callers_.create && (!may_be_ours || (!object.empty() && Echoes(object, request.body))))
    callers_.create->On(intent_.path.id(), may_be_ours ? Event::kSawMatch : Event::kDisowned);
  return true;
}

StatusOr<HttpResponse> Write::SendOnce(const Context& context, const HttpRequest& request,
                                       bool is_resend) {
  Tell(Event::kSending);
  outlet_.calls.RecordWrite(callers_, intent_, Step::kSent);
  place_ = outlet_.memory.holds.Occupy(intent_.path.TopLevel().key());
  HttpRequest outgoing = request;
  // The reply to a create says whether its entry stays, so it is awaited briefly after a hang-up.
  if (creates_ && !request.streamed) outgoing.reply_grace = kStopGraceForWriting;
  StatusOr<HttpResponse> reply = outlet_.http.Send(context, outgoing);
  if (IsStreamed(reply)) kept_.reset();
  const Status failure = FailureOf(reply);
  if (failure.ok()) {
    Accept(context, request, *reply);
  } else if (is_resend && operation_ && IsReply(failure, 429) &&
             azure::Diagnose(*failure.service_error()).kind == ErrorKind::kUnknown) {
    // The provider is only polling, so it would not wait and repeat the write itself.
    place_ = {};
    Tell(Event::kRefused);
    outlet_.calls.RecordWrite(callers_, intent_,
                              state_ == State::kFailed ? Step::kFailed : Step::kRefused, setback_);
  } else {
    End(MayHaveActed(failure) ? State::kLost : State::kRefused, failure);
  }
  context.clock().Wake();  // Its call may be waiting to end.
  return reply;
}

void Write::Accept(const Context& context, const HttpRequest& request, const HttpResponse& reply) {
  ObjectLog& objects = outlet_.memory.objects;
  // A rival may have made the object between the look and this PUT.
  if (creates_ && azure::SaysItExisted(reply) && !objects.LastSighting(intent_.path)) {
    Tell(Event::kUpdating);
    creates_ = false;
    kept_.reset();
  }
  const Reading reading = Reading::Of(reply.body);
  Tell(Event::kAccepted, reading.mark);
  // The provider's repeat of a lost create shows the mark that the lost reply had.
  if (repeats_create_ && !creates_ && callers_.create && !reading.mark.empty())
    callers_.create->On(intent_.path.id(), Event::kSawMatch, reading.mark);
  objects.Accepted(intent_, creates_, reading);
  outlet_.calls.RecordWrite(callers_, intent_, creates_ ? Step::kCreated : Step::kAccepted);
  state_ = State::kRunning;
  operation_.emplace(outlet_.memory.runtime.polls, request, reply, context.Now());
  if (operation_->kind() != Kind::kObject || reply.status == 202) return;
  if (intent_.effect != Intent::Effect::kWrite) return End(State::kDone);
  Observe(context, reply);
}

void Write::End(State state, const Status& failure) {
  state_ = state;
  failure_ = failure;
  place_ = {};
  busy_place_ = {};
  setback_.reset();
  const ServiceError* error = failure.service_error();
  if (error != nullptr && error->status != 0 && state != State::kLost)
    setback_ = outlet_.memory.objects.Judge(intent_, *error);
  using Ending = std::tuple<Fate, Step, Event>;
  const auto [fate, step, event] =
      state == State::kDone      ? Ending(Fate::kDone, Step::kDone, Event::kSucceeded)
      : state == State::kFailed  ? Ending(Fate::kFailed, Step::kFailed, Event::kFailed)
      : state == State::kRefused ? Ending(Fate::kRefused, Step::kRefused, Event::kRefused)
                                 : Ending(Fate::kUnknown, Step::kLost, Event::kNoAnswer);
  Tell(event);
  was_lost_ = was_lost_ || state == State::kLost;
  if (state == State::kLost) seen_absent_ = false;
  // Some objects are not visible until their create ends. So the service may be busy with the
  // attempt that got no answer.
  if (was_lost_ && state == State::kRefused && setback_ && !setback_->busy_id.empty() &&
      std::exchange(seen_absent_, false)) {
    Tell(Event::kSending);
    Tell(Event::kNoAnswer);
  }
  may_be_running_ = state == State::kRefused && setback_ && !setback_->busy_id.empty();
  outlet_.memory.objects.Ended(intent_, fate);
  outlet_.calls.RecordWrite(callers_, intent_, step, setback_);
  if (state == State::kDone && !intent_.settles_later) kept_.reset();
}

void Write::Observe(const Context& context, const StatusOr<HttpResponse>& reply) {
  if (!reply.ok() || reply->streamed) return;
  const StatusOr<Progress> progress = operation_->Read(*reply, context.Now());
  const ServiceError* error = progress.status().service_error();
  if (progress.ok() && progress->done) End(State::kDone);
  if (error != nullptr && error->source == Source::kOperation)
    End(State::kFailed, progress.status());
}

void Write::AskOperation(const Context& context, const HttpRequest& carrier) {
  if (outlet_.stopped || (deletes() && operation_->kind() == Kind::kObject)) return;
  Observe(context, outlet_.http.Send(context, OwnGet(carrier, operation_->url())));
}

// ---- Sending it again

absl::Duration Write::TimeToResend() const {
  const ServiceError* error = failure_.service_error();
  if (!kept_ || error == nullptr) return absl::ZeroDuration();
  if (error->source == Source::kLost || error->source == Source::kUnsent) {
    return creates_ && !error->host_never_answered ? absl::InfiniteDuration()
                                                   : absl::ZeroDuration();
  }
  if (!setback_) return absl::ZeroDuration();  // It got a 5xx.
  const bool may_have_run =
      state_ == State::kFailed && intent_.runs && setback_->diagnosis.kind != ErrorKind::kBusy;
  if (may_have_run) return absl::ZeroDuration();
  return setback_->Window(deletes(), callers_.expects_lag) - setback_->window_used;
}

// The whole call may then be sent again, as after a flake.
void Write::ForgetLostAttempt() {
  if (callers_.match != Callers::Match::kOwn) return;
  Setback setback{.error = failure_.failure().service, .diagnosis = {ErrorKind::kFlake}};
  setback.error.codes = {kNoReply};
  outlet_.calls.RecordWrite(callers_, intent_, Step::kNeverLanded, setback);
}

bool Write::NoteAbsence() {
  if (was_lost_ && may_be_running_) return false;
  seen_absent_ = true;
  Tell(Event::kDisowned);
  return true;
}

Write::Evidence Write::Look(const Context& context, const HttpRequest& carrier) {
  ObjectLog& objects = outlet_.memory.objects;
  const StatusOr<HttpResponse> reply = outlet_.Look(context, carrier, url_);
  const Status failure = FailureOf(reply);
  if (azure::SaysAbsent(failure)) {
    if (NoteAbsence() && creates_ && state_ == State::kLost) ForgetLostAttempt();
    return deletes() ? Evidence::kAgainst : Evidence::kFor;
  }
  const std::optional<Sighting> sighting = objects.LastSighting(intent_.path);
  if (!failure.ok() || reply->status != 200 || !sighting) return Evidence::kNone;
  if (deletes()) {
    if (sighting->replaced) return Evidence::kAgainst;
    return sighting->deleting ? Evidence::kNone : Evidence::kFor;
  }
  const bool fits = !Contradicts(reply->body, kept_->body);
  if (fits && sighting->ours && sighting->broken) return Evidence::kFor;
  // After a lost reply, an object that fits may be ours. The whole call decides that.
  if (!fits || state_ == State::kFailed) {
    Tell(Event::kDisowned);
  } else if (was_lost_ && ((operation_ && sighting->broken) || Echoes(reply->body, kept_->body))) {
    Tell(Event::kSawMatch);
  }
  return Evidence::kAgainst;
}

std::optional<StatusOr<HttpResponse>> Write::Resend(const Context& context,
                                                    const HttpRequest& carrier, Hold& hold) {
  std::optional<StatusOr<HttpResponse>> last;
  // A look at once shows what the failure left, before anyone else has had time to write.
  bool goes_on = TimeToResend() > absl::ZeroDuration() && hold.is_live() &&
                 Look(context, carrier) != Evidence::kAgainst;
  absl::Time until = context.Now() + TimeToResend();
  Status reason = failure_;
  while (goes_on && hold.Pause(reason, until - context.Now())) {
    ScopeGuard turn;
    if (setback_ && !setback_->busy_id.empty()) {
      turn = hold.TakeTurn(Path::OfId(setback_->busy_id).key());
      if (!turn.active()) break;
    }
    const Evidence evidence = hold.is_live() ? Look(context, carrier) : Evidence::kAgainst;
    goes_on = evidence != Evidence::kAgainst && hold.is_live();
    if (!goes_on || evidence == Evidence::kNone) continue;
    busy_place_ = std::move(turn);
    last = SendOnce(context, WithLoginOf(carrier, *kept_), /*is_resend=*/true);
    if (state_ == State::kRunning || state_ == State::kDone) return last;
    // A write may be accepted and fail in the same reply.
    reason = FailureOf(*last).ok() ? failure_ : FailureOf(*last);
    busy_place_ = {};
    until = context.Now() + TimeToResend();
    if (state_ == State::kLost && until > context.Now() && hold.is_live())
      goes_on = Look(context, carrier) != Evidence::kAgainst;
  }
  kept_.reset();
  return last;
}

// ---- The provider's requests

StatusOr<HttpResponse> Write::Send(const Context& context, const HttpRequest& request,
                                   Write* earlier) {
  url_ = request.url;
  if (earlier != nullptr) FollowOn(context, *earlier);
  const std::string object = LookFirst(context, request);
  creates_ = intent_.makes_object && presence() == Presence::kAbsent;
  Tell(Event::kSawNothing);
  if (creates_ && repeats_create_) NoteAbsence();
  if (WouldOverwrite(object, request)) {
    const ServiceError taken{
        .codes = {"ResourceAlreadyExists"},
        .message =
            "steady: this object has appeared since its create began, so the request was not repeated."};
    HttpResponse refusal = PollReply(Kind::kObject, taken);
    End(State::kRefused, FailureOf(refusal));
    return refusal;
  }
  // After a delete with no clear answer, the object that a look shows may be a newer one.
  if ((creates_ || (deletes() && !was_lost_)) && !intent_.conditional && !request.streamed)
    kept_ = WithLoginOf({}, request);
  StatusOr<HttpResponse> reply = SendOnce(context, request);
  if (state_ == State::kRefused || state_ == State::kLost) {
    Hold hold(outlet_.memory.holds, intent_, context, outlet_.stopped);
    if (auto last = Resend(context, request, hold)) reply = *std::move(last);
  }
  was_accepted_ = operation_.has_value();
  if (state_ != State::kRunning) return reply;
  operation_->AddRetryAfter(*reply, context.Now());
  polled_kind_ = operation_->kind();
  if (polled_kind_ != Kind::kObject) poll_key_ = PollKey(operation_->url());
  return reply;
}

HttpResponse Write::AnswerForReplaced(const Context& context) {
  if (state_ != State::kRunning && state_ != State::kDone) {
    const ServiceError* error = failure_.service_error();
    const bool answered =
        error != nullptr && error->source != Source::kLost && error->source != Source::kUnsent;
    return PollReply(
        polled_kind_,
        answered ? *error : ServiceError{.codes = {kNoReply}, .message = failure_.message()});
  }
  HttpResponse reply = PollReply(polled_kind_, state_ == State::kDone);
  if (state_ == State::kRunning) operation_->AddRetryAfter(reply, context.Now());
  return reply;
}

StatusOr<HttpResponse> Write::Poll(const Context& context, const Intent& intent,
                                   const HttpRequest& request) {
  ASSIGN_OR_RETURN(const Turnstile::Pass pass, turn_.Enter(context));
  is_polled_ = true;
  if (state_ != State::kRunning)
    return replaced_ ? AnswerForReplaced(context) : outlet_.Read(context, intent, request);

  HttpRequest poll = request;
  if (replaced_) poll.url = OnHostOf(request, operation_->url());
  StatusOr<HttpResponse> reply = outlet_.Read(context, intent, poll);
  const bool awaits_absence = deletes() && operation_->kind() == Kind::kObject;
  if (!awaits_absence) Observe(context, reply);
  if (awaits_absence && azure::SaysAbsent(FailureOf(reply))) End(State::kDone);
  if (state_ == State::kFailed && creates_ && polled_kind_ == Kind::kStatus) {
    Hold hold(outlet_.memory.holds, intent_, context, outlet_.stopped);
    if (Resend(context, request, hold)) {
      replaced_ = true;
      return AnswerForReplaced(context);
    }
  }
  if (!reply.ok()) return reply;
  if (replaced_) {
    // The new operation may be of another kind than the one that the provider knows.
    if (operation_->kind() != polled_kind_) return AnswerForReplaced(context);
    for (const char* name : {"azure-asyncoperation", "location"}) reply->headers.erase(name);
  }
  if (state_ == State::kRunning) operation_->AddRetryAfter(*reply, context.Now());
  return reply;
}

// azurerm never reads the operation of a delete, so it would wait out its timeout after a failure.
StatusOr<HttpResponse> Write::ReadDeleted(const Context& context, const Intent& intent,
                                          const HttpRequest& request) {
  StatusOr<HttpResponse> reply = outlet_.Read(context, intent, request);
  const Status failure = FailureOf(reply);
  if (azure::SaysAbsent(failure)) {
    if (state_ == State::kRunning || state_ == State::kDone) End(State::kDone);
    return reply;
  }
  if (is_polled_) return reply;
  const bool present = failure.ok() && !reply->streamed;
  const bool was_running = state_ == State::kRunning;
  if (was_running && present) AskOperation(context, request);
  if (state_ == State::kDone) {
    // The delete has succeeded, so an object with another mark is someone else's.
    if (present &&
        outlet_.memory.objects.LastSighting(intent_.path).value_or(Sighting()).replaced) {
      HttpResponse absent = PollReply(
          Kind::kObject,
          ServiceError{.codes = {"ResourceNotFound"},
                       .message = "steady: the object was deleted, and another has its name."});
      absent.status = 404;
      return absent;
    }
    outlet_.calls.RecordWrite(callers_, intent_, Step::kLingers);
  }
  if (!present) return reply;
  if (was_running && state_ == State::kFailed) {
    Hold hold(outlet_.memory.holds, intent_, context, outlet_.stopped);
    // After a rename, this read may be the new resource's, and no delete goes out on its behalf.
    if (outlet_.calls.CallersOf(intent_.path).match != Callers::Match::kShared)
      replaced_ = Resend(context, request, hold).has_value() || replaced_;
    failed_unseen_ = state_ == State::kFailed || state_ == State::kRefused;
    if (presence() == Presence::kAbsent) return outlet_.Read(context, intent, request);
  }
  return failed_unseen_ && setback_ ? PollReply(Kind::kObject, setback_->error) : reply;
}

// A backup instance's operation succeeds even if the vault lacks a role. The instance then shows
// the error, and the same PUT mends it once the role works.
StatusOr<HttpResponse> Write::ReadSettling(const Context& context, const Intent& intent,
                                           const HttpRequest& request) {
  Hold hold(outlet_.memory.holds, intent_, context, outlet_.stopped);
  while (true) {
    if (state_ == State::kRunning && replaced_) AskOperation(context, request);
    StatusOr<HttpResponse> reply = outlet_.Read(context, intent, request);
    if (!FailureOf(reply).ok() || !Reading::Of(reply->body).broken) return reply;
    ServiceError error = azure::ReadArmError(*reply);
    error.source = Source::kOperation;
    if (state_ == State::kDone) End(State::kFailed, ToStatus(error));
    if (state_ == State::kRunning) {
      // The object may show the old error until the new operation ends.
      if (!replaced_ || !hold.Pause(ToStatus(error))) return reply;
    } else if (Resend(context, request, hold)) {
      replaced_ = true;
    } else {
      return reply;
    }
  }
}

StatusOr<HttpResponse> Write::Read(const Context& context, const Intent& intent,
                                   const HttpRequest& request) {
  ASSIGN_OR_RETURN(const Turnstile::Pass pass, turn_.Enter(context));
  if (deletes()) return ReadDeleted(context, intent, request);
  if (creates_ && intent_.settles_later && (state_ != State::kRunning || replaced_))
    return ReadSettling(context, intent, request);
  StatusOr<HttpResponse> reply = outlet_.Read(context, intent, request);
  if (state_ != State::kRunning || operation_->kind() != Kind::kObject) return reply;
  Observe(context, reply);
  return reply;
}

}  // namespace steady::arm
