// The simulator, when two operations on one object overlap and one of them fails.
#include "acceptance/harness/in_process.h"

namespace steady::test {
namespace {

class Overlap : public testing::Test {
 protected:
  void SetUp() override { machine.cloud.Patch(server, "{}"); }

  void Begin(const std::string& method, const std::string& charset, int seconds, bool fails) {
    sim::Cloud& cloud = machine.cloud;
    cloud.Tune([&](sim::Knobs& knobs) { knobs.operation_time = absl::Seconds(seconds); });
    if (fails) cloud.Inject(FailedOperation(method, id, "Broken"));
    const sim::Response reply =
        cloud.Handle({.method = method,
                      .target = id + "?api-version=1",
                      .headers = {{"authorization", "Bearer " + cloud.AzureToken()}},
                      .body = R"({"properties":{"charset":")" + charset + "\"}}"});
    ASSERT_EQ(reply.status, 202) << reply.body;
  }
  std::string After(int seconds) {
    machine.clock.Sleep(absl::Seconds(seconds));
    return machine.cloud.Field(id, "/properties/charset") + " " +
           machine.cloud.Field(id, "/properties/provisioningState");
  }

  const std::string server =
      sim::InGroup("Microsoft.DBforPostgreSQL/flexibleServers/example-postgres");
  const std::string id = server + "/databases/one";
  Machine machine;
};

TEST_F(Overlap, AFailedRepeatOfACreateDoesNotLeaveTheObjectCreating) {
  Begin("PUT", "first", 10, /*fails=*/false);
  Begin("PUT", "second", 30, /*fails=*/true);
  EXPECT_EQ(After(60), "first Succeeded");
}

TEST_F(Overlap, AFailedRepeatOfADeleteDoesNotTouchALaterObject) {
  Begin("PUT", "first", 1, /*fails=*/false);
  ASSERT_EQ(After(5), "first Succeeded");
  Begin("DELETE", "", 1, /*fails=*/false);
  Begin("DELETE", "", 30, /*fails=*/true);
  ASSERT_EQ(After(5), "null null");
  Begin("PUT", "second", 1, /*fails=*/false);
  EXPECT_EQ(After(60), "second Succeeded");
}

}  // namespace
}  // namespace steady::test
