// Waits of minutes and hours, on the fake clock.
#include "absl/strings/match.h"
#include "acceptance/harness/in_process.h"

namespace steady::test {
namespace {

class Patience : public testing::Test {
 protected:
  static testing::AssertionResult Took(const Outcome& outcome, absl::Duration least,
                                       absl::Duration most) {
    if (least <= outcome.elapsed && outcome.elapsed <= most) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "it took " << outcome.elapsed;
  }

  Machine machine;
  sim::Cloud& cloud = machine.cloud;
  ProviderRun run{machine};
  const Kind& backup = KindNamed("backup");
  const Kind& image = KindNamed("image");
};

TEST_F(Patience, ANewRoleIsWaitedForWhereverItsLackShows) {
  for (const bool in_protection : {false, true}) {
    cloud.Tune([&](sim::Knobs& knobs) {
      knobs.roles_work_at = machine.clock.Now() + absl::Minutes(6);
      knobs.roles_fail_protection = in_protection;
    });
    EXPECT_TRUE(run.Create(backup, in_protection ? 1 : 0)
                    .Ok({"had to be retried", "UserErrorMissingRequiredPermissions"}));
  }
}

TEST_F(Patience, AMissingRoleFailsAfterTheWindowWithItsAdvice) {
  cloud.Tune([](sim::Knobs& knobs) { knobs.roles_work_at = absl::InfiniteFuture(); });
  const Outcome outcome = run.Create(backup);
  EXPECT_TRUE(outcome.Failed({"Grant the vault's identity its roles", "can take minutes"}));
  EXPECT_TRUE(Took(outcome, absl::Minutes(10), absl::Minutes(11)));
}

TEST_F(Patience, FiveBackupsWithAMissingRoleFailAfterOneWindow) {
  for (const int place : {0, 1, 2}) {
    cloud.Tune([&](sim::Knobs& knobs) {
      knobs.operation_time = absl::Seconds(20);
      knobs.roles_work_at = absl::InfiniteFuture();
      knobs.roles_refuse_put = place == 1;
      knobs.roles_fail_protection = place == 2;
    });
    const absl::Time start = machine.clock.Now();
    for (int i = 0; i < 5; ++i) {
      machine.clock.Spawn([this, index = 5 * place + i] {
        EXPECT_TRUE(run.Create(backup, index).Failed({"can take minutes"}));
      });
    }
    machine.clock.Join();
    EXPECT_GE(machine.clock.Now() - start, absl::Minutes(10)) << place;
    EXPECT_LE(machine.clock.Now() - start, absl::Minutes(15)) << place;
  }
}

TEST_F(Patience, ABackupThatHasQueuedStillGetsTheWholeWindowForANewRole) {
  cloud.Tune([](sim::Knobs& knobs) { knobs.operation_time = absl::Minutes(5); });
  machine.clock.Spawn([this] { EXPECT_TRUE(run.Create(backup, 0).Ok()); });
  machine.After(absl::Minutes(1), [this] {
    cloud.Tune([&](sim::Knobs& knobs) {
      knobs.operation_time = absl::Seconds(1);
      knobs.roles_work_at = machine.clock.Now() + absl::Minutes(13);
    });
  });
  machine.clock.Sleep(absl::Seconds(1));
  EXPECT_TRUE(run.Create(backup, 1).Ok({"UserErrorMissingRequiredPermissions"}));
  machine.clock.Join();
}

TEST_F(Patience, ALockedVaultOrADeniedBackendFailsADeleteAtOnce) {
  for (const auto& [name, status, code] : {std::tuple{"backup", 409, "ScopeLocked"},
                                           std::tuple{"backend", 404, "NotAuthorizedOrNotFound"}}) {
    const Kind& kind = KindNamed(name);
    const Instance made = run.Create(kind).instance;
    cloud.Inject({.method = "DELETE",
                  .path = kind.parent,
                  .reply = {status, {}, R"({"code":")" + std::string(code) + "\"}"},
                  .times = 99});
    const Outcome outcome = run.Apply(kind, made, {});
    EXPECT_TRUE(outcome.Failed({code, "Made 1 attempt"}));
    EXPECT_EQ(outcome.instance.state, made.state);
  }
}

TEST_F(Patience, AnEmpty406HasAWindowUnlessAnInstanceIsSeenChanging) {
  cloud.Tune([](sim::Knobs& knobs) { knobs.busy_vault_status = 406; });
  cloud.Outside("PUT", backup.Id(9), backup.rival_body, absl::Minutes(20));
  EXPECT_TRUE(run.Create(backup).Ok());
  cloud.Occupy(backup.parent, absl::Hours(2));
  const Outcome outcome = run.Create(backup, 1);
  EXPECT_TRUE(outcome.Failed({"HTTP 406", "none was seen changing"}));
  EXPECT_TRUE(Took(outcome, absl::Minutes(10), absl::Minutes(11)));
}

TEST_F(Patience, AGalleryThatReadsAsPresentIsAwaitedUntilTheTimeout) {
  image.Obstruct(cloud, absl::Hours(2));
  const Outcome outcome = run.Create(image);
  EXPECT_TRUE(outcome.Failed({"ParentResourceNotFound", "`timeouts` block"}));
  EXPECT_TRUE(Took(outcome, absl::Minutes(30), absl::Minutes(31)));
}

TEST_F(Patience, AnImageThatIsHiddenByItsNewGalleryIsNotAbsent) {
  const Kind& version = KindNamed("version");
  const Instance made = run.Create(version).instance;
  cloud.Tune([](sim::Knobs& knobs) { knobs.reads_lag_too = true; });
  image.Obstruct(cloud, absl::Minutes(3));
  version.Obstruct(cloud, absl::Minutes(3));
  EXPECT_FALSE(run.Refresh(version, made).instance.state.is_null());
}

TEST_F(Patience, AnAbsentParentIsNamedAfterAShortWindow) {
  const Outcome outcome = run.Create(image, 0, R"({"gallery_name":"typo"})");
  EXPECT_TRUE(outcome.Failed({"no gallery \"typo\" in resource group \"example-rg\"",
                              std::string("of subscription ") + sim::kSubscription}));
  EXPECT_TRUE(Took(outcome, absl::Seconds(30), absl::Seconds(35)));
  EXPECT_TRUE(run.Create(KindNamed("version"), 0, R"({"image_name":"typo"})")
                  .Failed({"no image \"example_gallery/typo\""}));
}

TEST_F(Patience, AGalleryDeleteSettlesForNinetySeconds) {
  const Outcome outcome = run.Apply(image, run.Create(image).instance, {});
  EXPECT_TRUE(outcome.Ok());
  EXPECT_TRUE(Took(outcome, absl::Seconds(90), absl::Seconds(92)));
}

TEST_F(Patience, ADeleteWaitsForAnOperationOnTheObject) {
  const Instance made = run.Create(image).instance;
  cloud.Outside("PUT", image.Id(0), cloud.Field(image.Id(0), ""), absl::Minutes(5));
  EXPECT_TRUE(run.Apply(image, made, {}).Ok());
  EXPECT_EQ(cloud.Refusals(), Strings{"Conflict"});
}

TEST_F(Patience, AFailedObjectThatEndsAnOutageHasItsOperationAskedWhy) {
  const Kind& kusto = KindNamed("kusto");
  cloud.Occupy(kusto.parent, absl::Seconds(5));
  bool outage = true;
  machine.serve = [&](const sim::Request& request) {
    const bool poll = absl::StrContains(request.target, kusto.api.poll_path);
    if (!poll && !cloud.Writes().empty()) outage = false;
    return poll && outage ? ErrorReply(503, "Unavailable") : cloud.Handle(request);
  };
  EXPECT_TRUE(run.Create(kusto).Ok({"had to be retried", "ServiceIsInMaintenance"}));
  EXPECT_EQ(cloud.Writes().size(), 2);
}

TEST_F(Patience, APoolStaysWithinTheLimitOnPuts) {
  const Kind& pool = KindNamed("pool");
  pool.Obstruct(cloud, absl::Minutes(55));
  EXPECT_TRUE(run.Create(pool).Ok());
  for (const std::string& refusal : cloud.Refusals()) EXPECT_EQ(refusal, "OperationNotAllowed");
}

TEST_F(Patience, QueueingDoesNotUseUpTheTimeout) {
  cloud.Tune([](sim::Knobs& knobs) { knobs.operation_time = absl::Minutes(20); });
  for (int index = 0; index < 10; ++index)
    machine.clock.Spawn([this, index] { EXPECT_TRUE(run.Create(backup, index).Ok()); });
  machine.clock.Join();
  EXPECT_EQ(cloud.Refusals(), Strings());
}

class PatienceOfEach : public Patience, public testing::WithParamInterface<Kind> {
 protected:
  const Kind& kind = GetParam();
};
FOR_EACH_KIND(PatienceOfEach);

TEST_P(PatienceOfEach, AThreeMinuteOperationTakesAtMost75PollsAndOneToken) {
  cloud.Tune([](sim::Knobs& knobs) { knobs.operation_time = absl::Minutes(3); });
  ASSERT_TRUE(run.Create(kind).Ok());
  int polls = 0;
  int tokens = 0;
  for (const sim::Exchange& exchange : cloud.Log()) {
    polls += absl::StrContains(exchange.path, kind.api.poll_path);
    tokens += absl::EndsWith(exchange.path, "/token");
  }
  EXPECT_LE(polls, 75);
  EXPECT_EQ(tokens, kind.api.uses_tokens ? 1 : 0);
}

TEST_P(PatienceOfEach, ARefreshIsOneGetOrTwoForAPoolThatCanRotate) {
  const Instance plain = run.Create(kind).instance;
  const Instance rotating = run.Create(kind, 1, R"({"temporary_name_for_rotation":"t"})").instance;
  cloud.ClearLog();
  EXPECT_TRUE(run.Refresh(kind, plain).Ok());
  EXPECT_EQ(cloud.Log().size(), 1);
  EXPECT_TRUE(run.Refresh(kind, rotating).Ok());
  EXPECT_EQ(cloud.Log().size(), kind.rotates ? 3 : 2);
}

TEST_P(PatienceOfEach, AStopReturnsWithinTwoSecondsEvenFromAStalledWrite) {
  cloud.Inject({kind.create_method(),
                kind.collection,
                sim::Fault::Kind::kLateReply,
                {.delivery = sim::Response::Delivery::kStall}});
  machine.After(absl::Seconds(5), [this] { run.Stop(); });
  const Outcome outcome = run.Create(kind);
  EXPECT_TRUE(outcome.Ok({"The create was interrupted"}));
  EXPECT_TRUE(Took(outcome, absl::Seconds(5), absl::Seconds(7)));
}

TEST_P(PatienceOfEach, AStalledConnectionIsRiddenOut) {
  cloud.Inject(
      {kind.create_method(), kind.collection, {}, {.delivery = sim::Response::Delivery::kStall}});
  EXPECT_TRUE(run.Create(kind).Ok());
  EXPECT_EQ(kind.Existing(cloud).size(), 1);
}

}  // namespace
}  // namespace steady::test
