#include "resources/azure/node_pool/schema.h"

#include <nlohmann/json.hpp>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "provider/framework/checks.h"
#include "provider/framework/equivalence.h"
#include "provider/framework/timeouts.h"
#include "resources/azure/attributes.h"
#include "resources/object_type.h"

namespace steady::azure {
namespace {

// The service fills in `implied` where nothing was given, so the two are the same.
auto UnsetMeans(const std::string& implied) {
  return [implied](const Value& value) { return value.IsZero() ? Value(implied) : value; };
}

Value WithoutSpotEntries(const Value& value) {
  Value::Map labels = value.map();
  Value::List taints = value.list();
  labels.erase(kSpotLabel);
  std::erase(taints, Value(kSpotTaint));
  return value.is_map() ? Value(std::move(labels)) : Value(std::move(taints));
}

bool LeavesLinuxFamily(const Value& before, const Value& after) {
  const auto migrates = [](const Value& sku) {
    return absl::StartsWith(sku.string(), "Ubuntu") || absl::StartsWith(sku.string(), "AzureLinux");
  };
  return !migrates(before) || !migrates(after);
}

Attribute OldName(const std::string& name, const std::string& current) {
  return String(name).AliasOf(current).Deprecated(
      absl::StrCat("`", name, "` is now called `", current, "`. Renaming it changes no pool."));
}

Attribute Sysctl(const std::string& name, std::string path, int min, int max) {
  return Integer(name)
      .At(std::move(path))
      .Must(Between(min, max))
      .Describe("The kernel setting of that name.");
}

// The two ends are one field, "min max".
Attribute PortRangeEnd(size_t end, int min, int max) {
  const std::string stem = "net_ipv4_ip_local_port_range_";
  return Sysctl(stem + (end == 0 ? "min" : "max"), "netIpv4IpLocalPortRange", min, max)
      .Writes([stem](const Value& sysctls, Json& body) {
        body.erase("netIpv4IpLocalPortRange");
        if (sysctls[stem + "min"].IsZero()) return;
        body["netIpv4IpLocalPortRange"] =
            absl::StrCat(sysctls[stem + "min"].integer(), " ", sysctls[stem + "max"].integer());
      })
      .Reads([end](const Json& body) {
        const std::vector<std::string> ends =
            absl::StrSplit(TextAt(body, "netIpv4IpLocalPortRange"), ' ', absl::SkipEmpty());
        int64_t port = 0;
        return ends.size() == 2 && absl::SimpleAtoi(ends[end], &port) ? Value(port) : Value();
      })
      .Describe("One end of the local port range. Give both or neither.");
}

Attribute SysctlConfig() {
  return Block(
             "sysctl_config",
             {
                 Sysctl("fs_aio_max_nr", "fsAioMaxNr", 65536, 6553500),
                 Sysctl("fs_file_max", "fsFileMax", 8192, 12000500),
                 Sysctl("fs_inotify_max_user_watches", "fsInotifyMaxUserWatches", 781250, 2097152),
                 Sysctl("fs_nr_open", "fsNrOpen", 8192, 20000500),
                 Sysctl("kernel_threads_max", "kernelThreadsMax", 20, 513785),
                 Sysctl("net_core_netdev_max_backlog", "netCoreNetdevMaxBacklog", 1000, 3240000),
                 Sysctl("net_core_optmem_max", "netCoreOptmemMax", 20480, 4194304),
                 Sysctl("net_core_rmem_default", "netCoreRmemDefault", 212992, 134217728),
                 Sysctl("net_core_rmem_max", "netCoreRmemMax", 212992, 134217728),
                 Sysctl("net_core_somaxconn", "netCoreSomaxconn", 4096, 3240000),
                 Sysctl("net_core_wmem_default", "netCoreWmemDefault", 212992, 134217728),
                 Sysctl("net_core_wmem_max", "netCoreWmemMax", 212992, 134217728),
                 PortRangeEnd(0, 1024, 60999),
                 PortRangeEnd(1, 32768, 65535),
                 Sysctl("net_ipv4_neigh_default_gc_thresh1", "netIpv4NeighDefaultGcThresh1", 128,
                        80000),
                 Sysctl("net_ipv4_neigh_default_gc_thresh2", "netIpv4NeighDefaultGcThresh2", 512,
                        90000),
                 Sysctl("net_ipv4_neigh_default_gc_thresh3", "netIpv4NeighDefaultGcThresh3", 1024,
                        100000),
                 Sysctl("net_ipv4_tcp_fin_timeout", "netIpv4TcpFinTimeout", 5, 120),
                 Sysctl("net_ipv4_tcp_keepalive_intvl", "netIpv4TcpkeepaliveIntvl", 10, 90),
                 Sysctl("net_ipv4_tcp_keepalive_probes", "netIpv4TcpKeepaliveProbes", 1, 15),
                 Sysctl("net_ipv4_tcp_keepalive_time", "netIpv4TcpKeepaliveTime", 30, 432000),
                 Sysctl("net_ipv4_tcp_max_syn_backlog", "netIpv4TcpMaxSynBacklog", 128, 3240000),
                 Sysctl("net_ipv4_tcp_max_tw_buckets", "netIpv4TcpMaxTwBuckets", 8000, 1440000),
                 Bool("net_ipv4_tcp_tw_reuse")
                     .At("netIpv4TcpTwReuse")
                     .Describe("The kernel setting of that name."),
                 Sysctl("net_netfilter_nf_conntrack_buckets", "netNetfilterNfConntrackBuckets",
                        65536, 524288),
                 Sysctl("net_netfilter_nf_conntrack_max", "netNetfilterNfConntrackMax", 131072,
                        2097152),
                 Sysctl("vm_max_map_count", "vmMaxMapCount", 65530, 262144),
                 Sysctl("vm_swappiness", "vmSwappiness", 0, 100),
                 Sysctl("vm_vfs_cache_pressure", "vmVfsCachePressure", 0, 100),
             })
      .At("sysctls")
      .Describe("Kernel settings.");
}

Attribute LinuxOsConfig() {
  return Block("linux_os_config",
               {
                   Integer("swap_file_size_mb")
                       .At("swapFileSizeMB")
                       .Describe("The size of each node's swap file."),
                   String("transparent_huge_page")
                       .ServerChosen()
                       .At("transparentHugePageEnabled")
                       .Must(OneOf({"always", "madvise", "never"}))
                       .Describe("When transparent huge pages are used."),
                   OldName("transparent_huge_page_enabled", "transparent_huge_page"),
                   String("transparent_huge_page_defrag")
                       .At("transparentHugePageDefrag")
                       .Must(OneOf({"always", "defer", "defer+madvise", "madvise", "never"}))
                       .Describe("When memory is compacted for them."),
                   SysctlConfig(),
               })
      .Disruptive()
      .At("properties.linuxOSConfig")
      .Describe("Settings of Linux nodes.");
}

Attribute KubeletConfig() {
  return Block("kubelet_config",
               {
                   StringSet("allowed_unsafe_sysctls")
                       .At("allowedUnsafeSysctls")
                       .Describe("Unsafe sysctls, or patterns of them, that pods may set."),
                   Integer("container_log_max_files")
                       .ServerChosen()
                       .At("containerLogMaxFiles")
                       .Must(AtLeast(2))
                       .Describe("How many log files a container keeps."),
                   OldName("container_log_max_line", "container_log_max_files"),
                   Integer("container_log_max_size_mb")
                       .At("containerLogMaxSizeMB")
                       .Describe("The size at which a container's log is rotated."),
                   Bool("cpu_cfs_quota_enabled")
                       .Sticky()
                       .Default(true)
                       .At("cpuCfsQuota")
                       .Reads([](const Json& body) { return Member(body, "cpuCfsQuota") == true; })
                       .Describe("Enforce CPU limits. Its default was false before azurerm 4.0."),
                   String("cpu_cfs_quota_period")
                       .At("cpuCfsQuotaPeriod")
                       .Describe("The period of that quota, such as `100ms`."),
                   String("cpu_manager_policy")
                       .At("cpuManagerPolicy")
                       .Must(OneOf({"none", "static"}))
                       .Describe("The CPU manager's policy."),
                   Integer("image_gc_high_threshold")
                       .At("imageGcHighThreshold")
                       .Must(Between(0, 100))
                       .Describe("Disk use, in percent, above which images are collected."),
                   Integer("image_gc_low_threshold")
                       .At("imageGcLowThreshold")
                       .Must(Between(0, 100))
                       .Describe("Disk use, in percent, below which they are not."),
                   Integer("pod_max_pid").At("podMaxPids").Describe("The most processes in a pod."),
                   String("topology_manager_policy")
                       .At("topologyManagerPolicy")
                       .Must(OneOf({"none", "best-effort", "restricted", "single-numa-node"}))
                       .Describe("The topology manager's policy."),
               })
      .Disruptive()
      .At("properties.kubeletConfig")
      .WithConstant("failSwapOn", false)
      .Describe("Settings of the kubelet.");
}

Attribute NetworkProfile() {
  const auto write_tags = [](const Value& profile, Json& body) {
    for (const auto& [type, tag] : profile["node_public_ip_tags"].map()) {
      body["nodePublicIPTags"].push_back({{"ipTagType", type}, {"tag", tag.string()}});
    }
  };
  const auto read_tags = [](const Json& body) {
    Value::Map tags;
    for (const Json& pair : ArrayAt(body, "nodePublicIPTags"))
      tags[TextAt(pair, "ipTagType")] = TextAt(pair, "tag");
    return tags;
  };
  return Block("node_network_profile",
               {
                   StringList("application_security_group_ids")
                       .IgnoreCase()
                       .At("applicationSecurityGroups")
                       .Must(IsIdOf("Microsoft.Network/applicationSecurityGroups"))
                       .Describe("Application security groups of the nodes."),
                   StringMap("node_public_ip_tags")
                       .Replaces()
                       .Writes(write_tags)
                       .Reads(read_tags)
                       .Describe("IP tags of the nodes' public addresses."),
                   Block("allowed_host_ports",
                         {
                             Integer("port_start")
                                 .At("portStart")
                                 .Must(Between(1, 65535))
                                 .Describe("The first port."),
                             Integer("port_end")
                                 .At("portEnd")
                                 .Must(Between(1, 65535))
                                 .Describe("The last port."),
                             String("protocol")
                                 .At("protocol")
                                 .Must(OneOf({"TCP", "UDP"}))
                                 .Describe("The protocol."),
                         })
                       .Items(0, 0)
                       .InArrayAt("allowedHostPorts")
                       .Describe("Ports to open on the nodes."),
               })
      .At("properties.networkProfile")
      .Describe("Network settings of the nodes.");
}

// One of the two limits is used, and the other is sent as "0".
Attribute UpgradeLimit(const std::string& name, const std::string& path) {
  const auto used = [](const Value& limit) {
    return limit == "0" || limit == "0%" ? Value("") : limit;
  };
  return String(name)
      .SameIf(used)
      .Writes([=](const Value& settings, Json& body) {
        if (settings["max_surge"].IsZero() && settings["max_unavailable"].IsZero()) return;
        body[path] = settings[name].IsZero() ? "0" : settings[name].string();
      })
      .Reads([=](const Json& body) { return used(TextAt(body, path)); });
}

Attribute UpgradeSettings() {
  return Block(
             "upgrade_settings",
             {
                 UpgradeLimit("max_surge", "maxSurge")
                     .Describe("Nodes, or a percentage, to add during an upgrade. Give this or "
                               "`max_unavailable`; for Spot, neither."),
                 UpgradeLimit("max_unavailable", "maxUnavailable")
                     .Describe("Nodes, or a percentage, that may be down during an upgrade."),
                 Integer("drain_timeout_in_minutes")
                     .Sticky()
                     .At("drainTimeoutInMinutes")
                     .SentWhenZero()
                     .Must(AtLeast(0))
                     .Describe("How long to wait for a node to drain. AKS cannot unset it."),
                 Integer("node_soak_duration_in_minutes")
                     .At("nodeSoakDurationInMinutes")
                     .SentWhenZero()
                     .Must(Between(0, 30))
                     .Describe("How long to wait between nodes."),
                 String("undrainable_node_behavior")
                     .Sticky()
                     .IgnoreCase()
                     .At("undrainableNodeBehavior")
                     .Must(OneOfIgnoringCase({"Cordon", "Schedule"}))
                     .Describe("What to do with a node that does not drain. AKS cannot unset it."),
             })
      .UntrackedWhenOmitted()
      .At("properties.upgradeSettings")
      .Describe("How upgrades proceed. Without the block, whatever the pool has is left alone.");
}

Attribute WindowsProfile() {
  return Block("windows_profile",
               {
                   Bool("outbound_nat_enabled")
                       .Default(true)
                       .Writes([](const Value& profile, Json& body) {
                         body["disableOutboundNat"] = !profile["outbound_nat_enabled"].boolean();
                       })
                       .Reads([](const Json& body) {
                         return Member(body, "disableOutboundNat") != true;
                       })
                       .Describe("Whether outbound traffic uses NAT."),
               })
      .Replaces()
      .At("properties.windowsProfile")
      .Describe("Settings of Windows nodes.");
}

Attribute Count(std::string name, std::string path) {
  return Integer(std::move(name)).At(std::move(path)).Must(Between(0, 1000));
}

}  // namespace

Schema PoolSchema() {
  const Check is_pool_name = Matches(
      "[a-z][a-z0-9]{0,11}", "up to 12 lower-case letters and digits, starting with a letter");
  const Check is_price{"-1, or at least 0.00001", [](const Value& price) {
                         return price.number() == -1 || price.number() >= 0.00001;
                       }};
  return ResourceSchema(
      "azurerm_kubernetes_cluster_node_pool", 1,
      "A node pool of an AKS cluster. A plan explains a mismatch with the pool's snapshot, and a "
      "rotation resumes "
      "from any step.",
      {
          Name("name")
              .Must(is_pool_name)
              .Describe("The pool's name. For Windows, at most 6 characters."),
          IdOf("kubernetes_cluster_id", "Microsoft.ContainerService/managedClusters")
              .Required()
              .Replaces()
              .Describe("The cluster."),
          String("temporary_name_for_rotation")
              .Must(is_pool_name)
              .Describe("The name of the pool that stands in during a rotation."),
          String("vm_size")
              .ServerChosen()
              .Disruptive()
              .IgnoreCase()
              .At("properties.vmSize")
              .Describe("The nodes' size."),
          IdOf("snapshot_id", kSnapshotType)
              .Disruptive()
              .At("properties.creationData.sourceResourceId")
              .KeptWhenAbsent()
              .Describe("The node pool snapshot to make the nodes from."),
          String("source_snapshot_id").AliasOf("snapshot_id"),
          Count("node_count", "properties.count")
              .ServerChosen()
              .ZeroIsAValue()
              .SentWhenZero()
              .Describe(
                  "How many nodes. Under the autoscaler, leave it out or ignore its changes."),
          Bool("auto_scaling_enabled")
              .At("properties.enableAutoScaling")
              .Describe("Let the autoscaler set the count."),
          OldName("enable_auto_scaling", "auto_scaling_enabled"),
          Count("min_count", "properties.minCount").Describe("The autoscaler's lower bound."),
          Count("max_count", "properties.maxCount").Describe("The autoscaler's upper bound."),
          String("scale_down_mode")
              .Default("Delete")
              .At("properties.scaleDownMode")
              .Must(OneOf({"Deallocate", "Delete"}))
              .Describe("What happens to a node that is scaled away."),
          String("mode")
              .Default("User")
              .At("properties.mode")
              .Must(OneOf({"System", "User"}))
              .Describe("Whether it hosts system pods."),
          String("priority")
              .Default("Regular")
              .Replaces()
              .At("properties.scaleSetPriority")
              .Must(OneOf({"Regular", "Spot"}))
              .Describe("The nodes' priority."),
          String("eviction_policy")
              .Replaces()
              .SameIf(UnsetMeans("Delete"))
              .At("properties.scaleSetEvictionPolicy")
              .Must(OneOf({"Delete", "Deallocate"}))
              .Describe("For Spot: what happens to an evicted node. AKS's default is `Delete`."),
          Float("spot_max_price")
              .Default(-1)
              .Replaces()
              .At("properties.spotMaxPrice")
              .Must(is_price)
              .Describe(
                  "For Spot: the most to pay an hour, in US dollars. -1 is the regular price."),
          String("os_type")
              .Default("Linux")
              .Replaces()
              .At("properties.osType")
              .KeptWhenAbsent()
              .Must(OneOf({"Linux", "Windows"}))
              .Describe("The operating system."),
          String("os_sku")
              .ServerChosen()
              .ReplacesIf(LeavesLinuxFamily)
              .At("properties.osSKU")
              .KeptWhenAbsent()
              .Must(OneOf({"AzureLinux", "AzureLinux3", "Ubuntu", "Ubuntu2204", "Ubuntu2404",
                           "Windows2019", "Windows2022"}))
              .Describe("The distribution. A change replaces the pool unless both values are "
                        "Ubuntu or Azure Linux."),
          Integer("os_disk_size_gb")
              .ServerChosen()
              .Disruptive()
              .At("properties.osDiskSizeGB")
              .Must(AtLeast(1))
              .Describe("The OS disk's size."),
          String("os_disk_type")
              .Default("Managed")
              .Disruptive()
              .At("properties.osDiskType")
              .Must(OneOf({"Ephemeral", "Managed"}))
              .Describe("The OS disk's type."),
          String("kubelet_disk_type")
              .ServerChosen()
              .Disruptive()
              .At("properties.kubeletDiskType")
              .KeptWhenAbsent()
              .Must(OneOf({"OS", "Temporary"}))
              .Describe("The disk that the kubelet uses."),
          String("orchestrator_version")
              .ServerChosen()
              .At("properties.orchestratorVersion")
              .Reads([](const Json& body) {
                const std::string asked = TextAt(body, "properties.orchestratorVersion");
                return asked.empty() ? TextAt(body, "properties.currentOrchestratorVersion")
                                     : asked;
              })
              .Describe("The Kubernetes version. The service decides whether it is allowed."),
          String("node_image_version")
              .ReadOnly()
              .At("properties.nodeImageVersion")
              .Describe("The image that the nodes run."),
          Integer("max_pods")
              .ServerChosen()
              .Disruptive()
              .At("properties.maxPods")
              .Describe("The most pods on a node."),
          StringMap("node_labels")
              .ServerChosen()
              .SameIf(WithoutSpotEntries)
              .At("properties.nodeLabels")
              .Describe("Kubernetes labels. Spot's own may be given or not."),
          StringList("node_taints")
              .SameIf(WithoutSpotEntries)
              .At("properties.nodeTaints")
              .Describe("Kubernetes taints. Spot's own may be given or not."),
          StringSet("zones")
              .Disruptive()
              .At("properties.availabilityZones")
              .Describe("Availability zones."),
          IdOf("vnet_subnet_id", kSubnetType)
              .Disruptive()
              .At("properties.vnetSubnetID")
              .Describe("The nodes' subnet."),
          IdOf("pod_subnet_id", kSubnetType)
              .Disruptive()
              .At("properties.podSubnetID")
              .Describe("The pods' subnet."),
          Bool("node_public_ip_enabled")
              .Disruptive()
              .At("properties.enableNodePublicIP")
              .Describe("Give each node a public address."),
          OldName("enable_node_public_ip", "node_public_ip_enabled"),
          String("node_public_ip_prefix_id")
              .Replaces()
              .IgnoreCase()
              .At("properties.nodePublicIPPrefixID")
              .Describe("The prefix that those addresses come from."),
          Bool("host_encryption_enabled")
              .Disruptive()
              .At("properties.enableEncryptionAtHost")
              .Describe("Encrypt at the host."),
          OldName("enable_host_encryption", "host_encryption_enabled"),
          Bool("fips_enabled")
              .Disruptive()
              .At("properties.enableFIPS")
              .Describe("Use a FIPS image."),
          Bool("ultra_ssd_enabled")
              .Disruptive()
              .At("properties.enableUltraSSD")
              .Describe("Allow Ultra SSD disks."),
          String("gpu_driver")
              .Sticky()
              .Replaces()
              .At("properties.gpuProfile.driver")
              .KeptWhenAbsent()
              .Must(OneOf({"Install", "None"}))
              .Describe("Whether AKS installs the GPU driver."),
          String("gpu_instance")
              .Replaces()
              .At("properties.gpuInstanceProfile")
              .KeptWhenAbsent()
              .Must(OneOf({"MIG1g", "MIG2g", "MIG3g", "MIG4g", "MIG7g"}))
              .Describe("How GPUs are partitioned."),
          String("workload_runtime")
              .SameIf(UnsetMeans("OCIContainer"))
              .At("properties.workloadRuntime")
              .KeptWhenAbsent()
              .Must(OneOf({"OCIContainer", "WasmWasi", "KataVmIsolation"}))
              .Describe("What kind of workload the nodes run."),
          IdOf("capacity_reservation_group_id", "Microsoft.Compute/capacityReservationGroups")
              .Replaces()
              .At("properties.capacityReservationGroupID")
              .Describe("The capacity reservation group."),
          IdOf("host_group_id", "Microsoft.Compute/hostGroups")
              .Replaces()
              .At("properties.hostGroupID")
              .Describe("The dedicated host group."),
          IdOf("proximity_placement_group_id", "Microsoft.Compute/proximityPlacementGroups")
              .Replaces()
              .At("properties.proximityPlacementGroupID")
              .Describe("The proximity placement group."),
          Tags("properties.tags"),
          KubeletConfig(),
          LinuxOsConfig(),
          NetworkProfile(),
          UpgradeSettings(),
          WindowsProfile(),
          TimeoutsBlock({{"create", "60m"}, {"read", "5m"}, {"update", "60m"}, {"delete", "60m"}}),
      });
}

std::vector<std::string> RotatingChanges(const Attribute& root, const Value& before,
                                         const Value& after) {
  std::vector<std::string> names;
  for (const Attribute& attribute : root.children) {
    if (attribute.disruptive && attribute.alias_of.empty() &&
        !Equivalent(attribute, before[attribute.name], after[attribute.name])) {
      names.push_back(attribute.name);
    }
  }
  return names;
}

}  // namespace steady::azure
