// The faults that the layer mends within one request, and those that it must leave alone.
#include "acceptance/harness/layer_fixture.h"
#include "engine/watched_create.h"

namespace steady::arm {
namespace {

using testing::HasSubstr;

constexpr char kBusy[] = "AnotherOperationInProgress";

class Smoothing : public LayerFixture {
 protected:
  const std::string id = Group("one");
};

// ---- Reads

TEST_F(Smoothing, AReadIsSentAgainAfterALostReplyOrA5xx) {
  Provide(id);
  Inject("lost-reply GET /one");
  Inject("busy GET /one status=503 code=ServiceUnavailable times=2");
  Inject("lost-reply POST /listKeys");
  EXPECT_EQ(Send("GET", id).status, 200);
  EXPECT_EQ(Send("POST", id + "/listKeys").status, 200);
  ASSERT_EQ(waits.size(), 4);
  EXPECT_EQ(waits[1].cause, Wait::Cause::kHold);
  EXPECT_THAT(waits[1].reason, HasSubstr("ServiceUnavailable"));
}

TEST_F(Smoothing, AFaultIsHeldForAMinuteAndNotAgainWhenTheProviderRepeatsTheRequest) {
  Provide(id);
  Inject("busy GET /one status=500 code=InternalServerError for=10m");
  EXPECT_EQ(Send("GET", id).status, 500);
  EXPECT_NEAR(absl::ToDoubleSeconds(clock.Elapsed()), 60, 1);
  EXPECT_EQ(Send("GET", id).status, 500);
  EXPECT_NEAR(absl::ToDoubleSeconds(clock.Elapsed()), 60, 1);
}

TEST_F(Smoothing, A404IsDoubtedOnlyBetweenAWriteAndTheFirstRead) {
  EXPECT_EQ(Send("GET", id).status, 404);
  ASSERT_EQ(Put(id), "Succeeded");
  Inject("read-lag GET /one times=3");
  EXPECT_EQ(Send("GET", id).status, 200);
  EXPECT_EQ(waits.size(), 3);
  cloud.Erase(id);
  EXPECT_EQ(Send("GET", id).status, 404);
  EXPECT_EQ(waits.size(), 3);
}

TEST_F(Smoothing, A404IsBelievedAfterTheDeleteOfAParent) {
  const std::string table = sim::InGroup("Microsoft.Network/routeTables/table");
  Provide(table);
  ASSERT_EQ(Put(table + "/routes/one"), "Succeeded");
  ASSERT_EQ(Delete(table), 404);
  EXPECT_EQ(Send("GET", table + "/routes/one").status, 404);
  EXPECT_EQ(waits.size(), 0);
}

// ---- Creates

TEST_F(Smoothing, ACreateIsSentAgainAfterARefusalALostRequestOrAFailedOperation) {
  Inject("busy PUT /one");
  Inject("lost-request PUT /one");
  Inject("busy-operation PUT /one leaves=nothing");
  Inject("internal-error PUT /one");
  EXPECT_EQ(Put(id), "Succeeded");
  EXPECT_EQ(cloud.Writes().size(), 5);
  EXPECT_EQ(cloud.Field(id, "/properties/provisioningState"), "Succeeded");
}

TEST_F(Smoothing, AResendMayBeAcceptedAndFailInOneReply) {
  Inject("busy PUT /one");
  const std::string failed = R"({"properties": {"provisioningState": "Failed"}})";
  cloud.Inject({.method = "PUT", .path = "/one", .reply = {.status = 201, .body = failed}});
  EXPECT_EQ(Send("GET", id).status, 404);
  EXPECT_EQ(Send("PUT", id, "{}").body, failed);
}

TEST_F(Smoothing, AResendHasTheLoginOfTheRequestThatIsHeld) {
  cloud.Tune([](sim::Knobs& knobs) { knobs.operation_time = absl::Minutes(90); });
  Inject("busy-operation PUT /one");
  const HttpResponse accepted = Send("PUT", id, kBody);
  clock.Sleep(absl::Minutes(90));
  cloud.Tune([](sim::Knobs& knobs) { knobs.operation_time = absl::Seconds(1); });
  token = cloud.AzureToken();
  EXPECT_EQ(Await(accepted), "Succeeded");
  EXPECT_EQ(cloud.Writes().back().request.Header("authorization"), "Bearer " + token);
}

TEST_F(Smoothing, AnOperationThatAlwaysBreaksGetsThreePuts) {
  Inject("internal-error PUT /one times=99");
  EXPECT_EQ(Put(id), "InternalServerError");
  EXPECT_EQ(Writes(), "PUT! PUT! PUT!");
}

TEST_F(Smoothing, AMistakeIsNotHeld) {
  Inject(R"(busy PUT /quota code=OperationNotAllowed message="It exceeds the quota. Try again.")");
  EXPECT_EQ(Put(Group("quota")), "OperationNotAllowed");
  Inject("parent-lag PUT /mistyped/");
  EXPECT_EQ(Put(sim::InGroup("Microsoft.Network/routeTables/mistyped/routes/one")),
            "ParentResourceNotFound");
  EXPECT_EQ(Writes(), "PUT! PUT!");
  EXPECT_EQ(waits.size(), 0);
}

TEST_F(Smoothing, LagIsWaitedForUnderAParentThatThisRunMade) {
  const std::string table = sim::InGroup("Microsoft.Network/routeTables/table");
  cloud.Tune([](sim::Knobs& knobs) { knobs.parent_lag = absl::Seconds(20); });
  ASSERT_EQ(Put(table), "Succeeded");
  EXPECT_EQ(Put(table + "/routes/one"), "Succeeded");
  EXPECT_GT(waits.size(), 0);
}

TEST_F(Smoothing, ARivalsObjectIsNotOverwrittenAfterARefusal) {
  Inject(absl::StrCat("rival PUT /one takes=1s", kRivals));
  EXPECT_EQ(Put(id), kBusy);
  EXPECT_EQ(Writes(), "PUT!");
}

TEST_F(Smoothing, ARivalsObjectIsNotOverwrittenAfterAFailedOperation) {
  Inject("busy-operation PUT /one");
  const HttpResponse accepted = Send("PUT", id, kBody);
  clock.Sleep(absl::Seconds(1));
  Provide(id);  // It is equal to ours, but healthy.
  EXPECT_EQ(Await(accepted), kBusy);
  EXPECT_EQ(Writes(), "PUT!");
}

TEST_F(Smoothing, AFailedObjectWithAnotherMarkIsNotOverwritten) {
  Inject("busy-operation PUT /one");
  const HttpResponse accepted = Send("PUT", id, kBody);
  clock.Sleep(absl::Seconds(1));
  cloud.Patch(id, R"({"properties":{"resourceGuid":"another"}})");
  EXPECT_EQ(Await(accepted), kBusy);
  EXPECT_EQ(Writes(), "PUT!");
}

TEST_F(Smoothing, ACreateWhoseReplyIsLostIsNotRepeatedIfTheObjectIsThere) {
  Inject("lost-reply PUT /one");
  EXPECT_FALSE(TrySend("PUT", id, kBody).ok());
  EXPECT_EQ(Writes(), "PUT");
}

TEST_F(Smoothing, ALookThatFailsIsNoEvidence) {
  ASSERT_EQ(Send("GET", id).status, 404);
  Inject("busy PUT /one");
  Inject("busy GET /one status=403 code=Forbidden for=1h");
  EXPECT_EQ(Put(id), kBusy);
  EXPECT_EQ(Writes(), "PUT!");
}

TEST_F(Smoothing, AResendBehindAPollWaitsOutAThrottle) {
  Inject("busy-operation PUT /one");
  Inject("busy PUT /one status=429 code=TooManyRequests times=2");
  EXPECT_EQ(Put(id), "Succeeded");
  EXPECT_EQ(Writes(), "PUT! PUT! PUT! PUT");
}

// The whole call is sent again instead, and queues for its locks.
TEST_F(Smoothing, AHoldThatEndsInTheWaitForItsTurnSendsNothingMore) {
  Inject("busy PUT /one for=1h");
  ScopeGuard other_write;
  size_t sent = 0;
  clock.Spawn([&] {
    clock.Sleep(kLongestHold - absl::Seconds(15));
    other_write = memory.holds.Occupy(Path::OfId(id).key());
    sent = cloud.Writes().size();
  });
  EXPECT_EQ(Put(id), kBusy);
  clock.Join();
  EXPECT_EQ(cloud.Writes().size(), sent);
  EXPECT_NEAR(absl::ToDoubleSeconds(clock.Elapsed()), 60, 1);
}

// Some clients repeat a write by themselves, with no look.
TEST_F(Smoothing, TheProvidersOwnRepeatOfACreateDoesNotOverwriteARival) {
  const auto call = Call({"one"});
  Inject("lost-request PUT /one");
  machine.After(absl::Milliseconds(500), [&] { Provide(id); });
  ASSERT_EQ(Send("PUT", id, kBody).status, 0);
  EXPECT_EQ(Put(id), "ResourceAlreadyExists");
  EXPECT_EQ(cloud.Writes().size(), 1);
}

TEST_F(Smoothing, ButItMayFindWhatItsLostWriteMade) {
  const auto call = Call({"one"});
  Inject("lost-reply PUT /one");
  ASSERT_EQ(Send("PUT", id, kBody).status, 0);
  clock.Sleep(absl::Seconds(1));
  EXPECT_EQ(Put(id), "Succeeded");
}

TEST_F(Smoothing, ThoughNotOnceTheServiceHasAnsweredAnotherRepeat) {
  const auto create = std::make_shared<WatchedCreate>(clock, *runtime.journal, "type", "");
  const auto call = layer.Begin({.names = {"example-rg", "one"}, .create = create});
  cloud.Inject({"PUT", "/one", sim::Fault::Kind::kLateReply, {500}});
  ASSERT_EQ(Send("PUT", id, kBody).status, 500);
  cloud.Inject({.method = "PUT", .path = "/one", .reply = {429}});
  ASSERT_EQ(Send("PUT", id, kBody).status, 429);
  EXPECT_EQ(Put(id), "ResourceAlreadyExists");
  EXPECT_EQ(call->Testify("ResourceAlreadyExists").fate, Fate::kUnknown);
  EXPECT_EQ(create->standing().state, Ownership::State::kFound);
}

TEST_F(Smoothing, ARepeatThatFindsNoObjectEndsTheClaimOfTheLostWrite) {
  const auto create = std::make_shared<WatchedCreate>(clock, *runtime.journal, "type", "");
  const auto call = layer.Begin({.names = {"example-rg", "one"}, .create = create});
  Inject("lost-reply PUT /one");
  ASSERT_EQ(Send("PUT", id, kBody).status, 0);
  ASSERT_EQ(create->standing().object, id);
  clock.Sleep(absl::Minutes(1));
  cloud.Erase(id);
  cloud.Inject({.method = "PUT", .path = "/one", .reply = {429}});
  ASSERT_EQ(Send("PUT", id, kBody).status, 429);
  EXPECT_EQ(create->standing().object, "");
}

TEST_F(Smoothing, TheRepeatOfAThrottledCreateLooksAgain) {
  const auto call = Call({"one"});
  cloud.Inject({.method = "PUT", .path = "/one", .reply = {429}});
  ASSERT_EQ(Send("PUT", id, kBody).status, 429);
  Provide(id);
  EXPECT_EQ(Put(id), "ResourceAlreadyExists");
  EXPECT_EQ(Writes(), "PUT!");
}

// ---- What is never sent again

TEST_F(Smoothing, AWriteOfAnObjectThatExistedIsLeftToTheWholeCall) {
  Provide(id);
  Inject("busy PUT /one");
  Inject("busy-operation PUT /one");
  Inject("busy PATCH /one");
  EXPECT_EQ(Put(id), kBusy);
  EXPECT_EQ(Put(id), kBusy);
  EXPECT_EQ(Await(Send("PATCH", id, kBody)), kBusy);
  EXPECT_EQ(Writes(), "PUT! PUT! PATCH!");
}

TEST_F(Smoothing, A5xxAConditionalWriteAndAnActionAreNotRepeated) {
  Inject("busy PUT /one status=503");
  Inject("busy PUT /one");
  Inject("lost-request POST /restart");
  EXPECT_EQ(Send("PUT", id, kBody).status, 503);
  EXPECT_EQ(Send("PUT", id, kBody, {{"if-none-match", "*"}}).status, 409);
  EXPECT_EQ(Send("POST", id + "/restart").status, 0);
  EXPECT_EQ(cloud.Writes().size(), 3);
}

TEST_F(Smoothing, AnEmptyConditionIsNone) {
  Inject("busy PUT /one");
  EXPECT_EQ(Await(Send("PUT", id, kBody, {{"if-match", ""}})), "Succeeded");
}

TEST_F(Smoothing, ASupersededWriteIsNotRepeated) {
  Inject("busy-operation PUT /one code=CanceledAndSupersededDueToAnotherOperation");
  EXPECT_THAT(Put(id), HasSubstr("Superseded"));
  EXPECT_EQ(Writes(), "PUT!");
}

TEST_F(Smoothing, AWriteThatRunsSomethingIsRepeatedOnlyIfTheServiceWasBusy) {
  Provide(id);
  Inject("busy-operation PUT /runCommands/busy");
  Inject("internal-error PUT /runCommands/broken");
  Inject("internal-error PUT /restored");
  EXPECT_EQ(Put(id + "/runCommands/busy"), "Succeeded");
  EXPECT_EQ(Put(id + "/runCommands/broken"), "InternalServerError");
  EXPECT_EQ(Put(Group("restored"), R"({"properties":{"createMode":"PointInTimeRestore"}})"),
            "InternalServerError");
  EXPECT_EQ(Writes(), "PUT! PUT PUT! PUT!");
}

// ---- Deletes

TEST_F(Smoothing, ADeleteIsSentAgainAfterARefusalOrAFailureThatTheProviderDoesNotSee) {
  Provide(id);
  Inject("busy DELETE /one");
  Inject("in-use DELETE /one");
  Inject("busy-operation DELETE /one");
  EXPECT_EQ(Delete(id), 404);
  EXPECT_EQ(Writes(), "DELETE! DELETE! DELETE! DELETE");
}

TEST_F(Smoothing, ButNotOnAReadThatCouldBeAnotherCalls) {
  Provide(id);
  const auto call = Call({"one"});
  const auto create = Call({"one"});
  Inject("busy-operation DELETE /one");
  EXPECT_EQ(Delete(id), 400);
  EXPECT_EQ(Writes(), "DELETE!");
}

TEST_F(Smoothing, ADeleteThatFailsForGoodEndsTheWaitWithItsError) {
  Provide(id);
  Inject(R"(busy-operation DELETE /one code=RequestDisallowedByPolicy message="No.")");
  EXPECT_EQ(Delete(id), 400);
  EXPECT_THAT(Send("GET", id).body, HasSubstr("RequestDisallowedByPolicy"));
  EXPECT_EQ(Writes(), "DELETE!");
}

TEST_F(Smoothing, ADeleteNeverHitsANewerObjectOfTheSameName) {
  Provide(id);
  Inject("busy DELETE /one");
  machine.After(absl::Milliseconds(100), [&] {
    cloud.Erase(id);
    Provide(id);
  });
  EXPECT_EQ(Delete(id), 409);
  EXPECT_EQ(Writes(), "DELETE!");
}

TEST_F(Smoothing, ADeleteWhoseReplyIsLostIsNotRepeated) {
  Provide(id);
  Inject("lost-request DELETE /one");
  EXPECT_EQ(Delete(id), 0);
  EXPECT_EQ(cloud.Writes().size(), 1);
}

TEST_F(Smoothing, NorIsTheProvidersOwnRepeatOfSuchADelete) {
  Provide(id);
  const auto call = Call({"one"});
  Inject("lost-request DELETE /one");
  Inject("busy DELETE /one");
  ASSERT_EQ(Delete(id), 0);
  EXPECT_EQ(Delete(id), 409);
}

TEST_F(Smoothing, NorIsThatRepeatWhenACreateOfTheSameNameHasEndedMeanwhile) {
  Provide(id);
  const auto call = Call({"one"});
  auto create = Call({"one"});
  Inject("lost-request DELETE /one");
  Inject("busy DELETE /one");
  ASSERT_EQ(Delete(id), 0);
  create.reset();
  EXPECT_EQ(Delete(id), 409);
}

TEST_F(Smoothing, TheWaitForADeleteEndsWhenALaterObjectHasTheName) {
  Provide(id);
  ASSERT_EQ(Send("GET", id).status, 200);
  machine.After(absl::Seconds(5), [&] { Provide(id); });
  EXPECT_EQ(Delete(id), 404);
  EXPECT_FALSE(cloud.Get(id).is_null());
}

// ---- Stops

TEST_F(Smoothing, NothingIsSentAfterAStop) {
  Inject("busy PUT /one for=1h");
  size_t sent = 0;
  machine.After(absl::Seconds(20), [&] {
    layer.Stop();
    sent = cloud.Writes().size();
  });
  EXPECT_EQ(Put(id), kBusy);
  EXPECT_LT(clock.Elapsed(), absl::Seconds(21));
  EXPECT_EQ(cloud.Writes().size(), sent);
}

TEST_F(Smoothing, NothingIsSentAfterTheProviderHangsUp) {
  Inject("busy PUT /one");
  machine.After(absl::Milliseconds(100), [&] { hung_up.Raise(); });
  EXPECT_EQ(Put(id), kBusy);
  clock.Sleep(absl::Minutes(1));
  EXPECT_EQ(Writes(), "PUT!");
}

TEST_F(Smoothing, NotEvenACreateThatIsStillConnecting) {
  ASSERT_EQ(Send("GET", id).status, 404);
  machine.After(absl::Milliseconds(1), [&] { hung_up.Raise(); });
  EXPECT_EQ(Send("PUT", id, kBody).status, 0);
  EXPECT_EQ(Writes(), "");
}

// ---- Headers

TEST_F(Smoothing, PollsArePacedFromOneSecondToTenUnlessTheServiceSays) {
  cloud.Tune([](sim::Knobs& knobs) { knobs.operation_time = absl::Hours(1); });
  const HttpResponse accepted = Send("PUT", id, kBody);
  EXPECT_EQ(accepted.Header("retry-after"), "1");
  clock.Sleep(absl::Minutes(10));
  const std::string url = accepted.Header("azure-asyncoperation");
  EXPECT_EQ(Send("GET", url).Header("retry-after"), "10");
  cloud.Tune([](sim::Knobs& knobs) { knobs.retry_after_seconds = 30; });
  EXPECT_EQ(Send("GET", url).Header("retry-after"), "30");
}

TEST_F(Smoothing, AnErrorNeverGetsARetryAfter) {
  Inject("busy PUT /one status=500");
  EXPECT_EQ(Send("PUT", id, kBody).Header("retry-after"), "");
}

TEST_F(Smoothing, DataProtectionIsAskedForPlainJson) {
  const Headers accept = {{"accept", "application/json; charset=utf-8; IEEE754Compatible=false"}};
  Send("GET", sim::Vault(), "", accept);
  Send("GET", id, "", accept);
  EXPECT_EQ(cloud.Log().at(0).request.Header("accept"), "application/json");
  EXPECT_EQ(cloud.Log().at(1).request.Header("accept"), accept.at("accept"));
}

TEST_F(Smoothing, ATokenGoesToNoHostThatAReplyNames) {
  cloud.SetBaseUrl("https://elsewhere.invalid");
  Provide(id);
  Inject("busy-operation DELETE /one");
  EXPECT_EQ(Delete(id), 404);
  EXPECT_THAT(machine.hosts, testing::ElementsAre("simulator.invalid"));
}

}  // namespace
}  // namespace steady::arm
