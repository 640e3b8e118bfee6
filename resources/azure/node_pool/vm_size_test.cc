#include "resources/azure/node_pool/vm_size.h"

#include <gtest/gtest.h>

namespace steady::azure {
namespace {

VmSize Size(const std::string& name) { return VmSize::Parse(name).value_or(VmSize()); }

VmSize Gen2Only(const std::string& name) {
  VmSize size = Size(name);
  size.boots_gen1 = false;
  return size;
}

std::string Verdict(const Snapshot& snapshot, const NodeKind& pool) {
  std::string verdict = "fits";
  for (const Mismatch& mismatch : Compare(snapshot, pool)) {
    if (mismatch.certain) return "certain";
    verdict = "doubtful";
  }
  return verdict;
}

TEST(VmSize, ReadsEachPartOfAName) {
  EXPECT_EQ(Size("standard_nc24ads_a100_V4").family, 'N');
  EXPECT_EQ(Size("Standard_M128-64bds_3_v3").vcpus, 128);
  EXPECT_TRUE(Size("Standard_D16plds_v5").arm);
  EXPECT_FALSE(Size("Standard_NP10s").arm);
  EXPECT_FALSE(Size("Standard_D2_v2_Promo").arm);
  EXPECT_TRUE(Size("Standard_DC16as_cc_v5").confidential);
  EXPECT_FALSE(Size("Standard_NC6s_v3").confidential);
  EXPECT_FALSE(Size("Standard_D3_v2").boots_gen2);
  EXPECT_TRUE(Size("Standard_DS3_v2").boots_gen2);
  EXPECT_TRUE(Size("Standard_D2_v5").boots_gen2);
  for (const char* name :
       {"", "D2_v2", "Standard_", "Standard_D", "Standard_D2 v2", "Standard_D99999999999"})
    EXPECT_FALSE(VmSize::Parse(name)) << name;
}

TEST(SnapshotFit, OfAGeneration2Image) {
  const Snapshot snapshot{{Size("Standard_DS3_v2"), "Linux", "Ubuntu"},
                          "AKSUbuntu-2204gen2containerd-202304.10.0"};
  EXPECT_EQ(Verdict(snapshot, {Size("Standard_DS4_v2"), "Linux"}), "fits");
  EXPECT_EQ(Verdict(snapshot, {Size("Standard_D3_v2"), "Linux"}), "certain");
  EXPECT_EQ(Verdict(snapshot, {Size("Standard_NC6s_v3"), "Linux"}), "certain");
  EXPECT_EQ(Verdict(snapshot, {Size("Standard_D4ps_v5"), "Linux"}), "certain");
  EXPECT_EQ(Verdict(snapshot, {Size("Standard_DS4_v2"), "Windows"}), "certain");
  EXPECT_EQ(Verdict(snapshot, {Size("Standard_E4s_v5"), "Linux"}), "doubtful");
  EXPECT_EQ(Verdict(snapshot, {Size("Standard_DC4as_v5"), "Linux"}), "doubtful");
  EXPECT_EQ(Verdict(snapshot, {Size("Standard_DS4_v2"), "Linux", "AzureLinux"}), "doubtful");
  EXPECT_EQ(Verdict(snapshot, {Size("Standard_DS4_v2"), "Linux", "", true}), "doubtful");
}

TEST(SnapshotFit, OfAGeneration1Image) {
  const Snapshot snapshot{{Size("Standard_D2_v2"), "Linux"},
                          "AKSUbuntu-2204containerd-202304.10.0"};
  EXPECT_EQ(Verdict(snapshot, {Size("Standard_D3_v2"), "Linux"}), "fits");
  EXPECT_EQ(Verdict(snapshot, {Size("Standard_DS3_v2"), "Linux"}), "doubtful");
  EXPECT_EQ(Verdict(snapshot, {Gen2Only("Standard_D2as_v6"), "Linux"}), "certain");
  EXPECT_EQ(Verdict({{Size("Standard_DS2_v2"), "Windows"}, "AKSWindows-2022-containerd"},
                    {Size("Standard_DS3_v2"), "Windows"}),
            "fits");
}

TEST(SnapshotFit, AConfidentialImageIsGeneration2WithoutSayingSo) {
  EXPECT_EQ(Verdict({{Size("Standard_DC2as_v5"), "Linux"}, "AKSUbuntu-2004cvmcontainerd"},
                    {Gen2Only("Standard_DC4as_v5"), "Linux"}),
            "fits");
}

}  // namespace
}  // namespace steady::azure
