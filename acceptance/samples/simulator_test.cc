// The simulator answers recorded requests as Azure did.
#include "absl/strings/match.h"
#include "acceptance/samples/samples.h"
#include "acceptance/simulator/cloud.h"
#include "acceptance/simulator/services.h"

namespace steady::test {
namespace {

using sim::Json;

class Replay : public testing::Test {
 protected:
  static std::string TargetOf(const std::string& url) { return url.substr(url.find("/subscri")); }

  // Makes each object on the way to `id` exist.
  void Provide(const std::string& id, const std::string& patch = "{}") {
    for (size_t end = 0; (end = id.find('/', end + 1)) != std::string::npos;) {
      if (std::count(id.data(), id.data() + end, '/') % 2 == 0)
        cloud.Patch(id.substr(0, end), "{}");
    }
    cloud.Patch(id, patch);
  }
  void ProvideParentOf(const Json& exchange, const std::string& patch = "{}") {
    std::string id = sim::Request{.target = TargetOf(exchange["request"]["url"])}.Path();
    for (int i = exchange["request"]["method"] == "POST" ? 3 : 2; i > 0; --i)
      id.erase(id.rfind('/'));
    Provide(id, patch);
  }

  sim::Response Send(const std::string& method, const std::string& url, const Json& body = {}) {
    return cloud.Handle(
        {method, TargetOf(url), {{"authorization", "Bearer " + cloud.AzureToken()}}, body.dump()});
  }
  sim::Response Send(const Json& exchange) {
    const Json& request = exchange["request"];
    return Send(request["method"], request["url"], request.value("body", Json()));
  }

  static void ExpectSame(const sim::Response& reply, const Json& exchange) {
    EXPECT_EQ(reply.status, exchange["response"]["status"]);
    EXPECT_EQ(Json::diff(exchange["response"]["body"], sim::ParseObject(reply.body)).dump(), "[]");
  }

  // The JSON pointers at which the two differ.
  static Strings Differences(const Json& recorded, const Json& simulated) {
    Strings paths;
    for (const Json& change : Json::diff(recorded, simulated)) paths.push_back(change["path"]);
    std::sort(paths.begin(), paths.end());
    return paths;
  }

  // A PUT, its polls, and a GET. Only a poll's times and identifiers may differ.
  void ExpectSameCreate(const Json& exchanges) {
    sim::Response put = Send(exchanges.front());
    ExpectSame(put, exchanges.front());
    for (size_t i = 1; i + 1 < exchanges.size(); ++i) {
      const Json& recorded = exchanges[i]["response"]["body"];
      if (recorded["status"] == "Succeeded") now += absl::Minutes(1);
      const Json poll = sim::ParseObject(Send("GET", put.headers["azure-asyncoperation"]).body);
      Strings expected = {"/endTime", "/id", "/name", "/startTime"};
      if (!recorded.contains("id")) std::erase(expected, "/id");
      EXPECT_EQ(Differences(recorded, poll), expected);
    }
    ExpectSame(Send(exchanges.back()), exchanges.back());
  }

  absl::Time now = absl::FromUnixSeconds(1'800'000'000);
  sim::Cloud cloud{[this] { return now; }};
};

TEST_F(Replay, AKustoEndpoint) {
  const Json exchanges = Recorded("kusto-endpoint-create");
  ProvideParentOf(exchanges[0], R"({"properties":{"state":"Running"}})");
  Provide(sim::Text(exchanges, "/0/request/body/properties/privateLinkResourceId"));
  ExpectSameCreate(exchanges);
}

TEST_F(Replay, AGalleryImage) {
  const Json exchanges = Recorded("gallery-image-create");
  ProvideParentOf(exchanges[0]);
  ExpectSameCreate(exchanges);
}

TEST_F(Replay, ABackupInstance) {
  const Json put = Recorded("backup-instance-aks-get-put")[1];
  ProvideParentOf(put);
  Provide(sim::Text(put, "/request/body/properties/policyInfo/policyId"));
  Provide(sim::Text(put, "/request/body/properties/dataSourceInfo/resourceID"));
  ASSERT_EQ(Send(put).status, 201);
  now += absl::Minutes(1);
  const sim::Response again = Send(put);
  EXPECT_EQ(again.status, put["response"]["status"]);
  EXPECT_EQ(
      Differences(sim::Pruned(put["response"]["body"]), sim::Pruned(sim::ParseObject(again.body))),
      Strings());
}

TEST_F(Replay, AMissingBackupInstance) {
  const Json exchanges = Recorded("backup-not-found");
  ProvideParentOf(exchanges[1]);
  const sim::Response undelete = Send(exchanges[1]);
  EXPECT_EQ(undelete.status, exchanges[1]["response"]["status"]);
  EXPECT_EQ(Differences(exchanges[1]["response"]["body"], sim::ParseObject(undelete.body)),
            Strings{"/error/message"});
  ProvideParentOf(exchanges[2]);
  EXPECT_EQ(Send(exchanges[2]).status, exchanges[2]["response"]["status"]);
}

// The recording predates the default for upgradeSettings.
TEST_F(Replay, APoolFromASnapshot) {
  const Json exchanges = Recorded("aks-snapshot-and-pools");
  const Json pool = exchanges[0]["response"]["body"]["value"][0];
  Json snapshot = exchanges[1]["response"]["body"];
  snapshot["properties"]["nodeImageVersion"] = "AKSUbuntu-2204gen2containerd-1";
  const std::string list = sim::Request{.target = TargetOf(exchanges[0]["request"]["url"])}.Path();
  Provide(list.substr(0, list.rfind('/')));
  Provide(snapshot["id"], snapshot.dump());
  cloud.Patch(list.substr(0, list.find("/resourceGroups")) +
                  "/providers/Microsoft.Compute/skus/Standard_DS2_v2",
              R"({"capabilities":["V2"]})");
  Json asked;
  for (const char* name :
       {"count", "vmSize", "maxPods", "type", "mode", "orchestratorVersion", "creationData"}) {
    asked["properties"][name] = pool["properties"][name];
  }
  ASSERT_EQ(Send("PUT", list + "/" + sim::Text(pool, "/name") + "?api-version=1", asked).status,
            201);
  now += absl::Minutes(1);
  EXPECT_EQ(Differences(pool, sim::ParseObject(Send(exchanges[0]).body)["value"][0]),
            (Strings{"/properties/nodeImageVersion", "/properties/upgradeSettings/maxSurge"}));
}

}  // namespace
}  // namespace steady::test
