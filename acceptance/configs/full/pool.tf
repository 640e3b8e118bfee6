# Three pools, because Spot and Windows each rule out some arguments.
resource "azurerm_kubernetes_cluster_node_pool" "full" {
  provider = steady

  name                          = "full"
  kubernetes_cluster_id         = local.cluster
  temporary_name_for_rotation   = "spare"
  vm_size                       = "Standard_DS3_v2"
  snapshot_id                   = local.snapshot
  auto_scaling_enabled          = true
  node_count                    = 3
  min_count                     = var.changed ? 1 : 2
  max_count                     = var.changed ? 9 : 5
  scale_down_mode               = var.changed ? "Delete" : "Deallocate"
  mode                          = var.changed ? "User" : "System"
  os_type                       = "Linux"
  os_sku                        = "Ubuntu"
  os_disk_size_gb               = 64
  os_disk_type                  = "Ephemeral"
  kubelet_disk_type             = "Temporary"
  orchestrator_version          = var.changed ? "1.34.1" : "1.33.2"
  max_pods                      = 50
  node_labels                   = { "example.com/role" = var.changed ? "web" : "batch" }
  node_taints                   = var.changed ? [] : ["batch=true:NoSchedule"]
  zones                         = ["2"]
  vnet_subnet_id                = "${local.subnets}/nodes"
  pod_subnet_id                 = "${local.subnets}/pods"
  node_public_ip_enabled        = true
  node_public_ip_prefix_id      = "${local.group}/Microsoft.Network/publicIPPrefixes/nodes"
  host_encryption_enabled       = true
  ultra_ssd_enabled             = true
  gpu_driver                    = "None"
  gpu_instance                  = "MIG1g"
  workload_runtime              = "OCIContainer"
  capacity_reservation_group_id = "${local.group}/Microsoft.Compute/capacityReservationGroups/nodes"
  host_group_id                 = "${local.group}/Microsoft.Compute/hostGroups/nodes"
  proximity_placement_group_id  = "${local.group}/Microsoft.Compute/proximityPlacementGroups/nodes"
  tags                          = { team = var.changed ? "web" : "platform" }

  upgrade_settings {
    max_surge                     = var.changed ? null : "33%"
    max_unavailable               = var.changed ? "1" : null
    drain_timeout_in_minutes      = var.changed ? 25 : 20
    node_soak_duration_in_minutes = var.changed ? 0 : 5
    undrainable_node_behavior     = var.changed ? "Schedule" : "Cordon"
  }

  node_network_profile {
    application_security_group_ids = ["${local.group}/Microsoft.Network/applicationSecurityGroups/nodes"]
    node_public_ip_tags            = { RoutingPreference = "Internet" }

    allowed_host_ports {
      port_start = 8000
      port_end   = var.changed ? 8020 : 8010
      protocol   = "TCP"
    }

    allowed_host_ports {
      port_start = 53
      port_end   = 53
      protocol   = "UDP"
    }
  }

  kubelet_config {
    allowed_unsafe_sysctls    = ["net.*"]
    container_log_max_files   = 4
    container_log_max_size_mb = 20
    cpu_cfs_quota_enabled     = false
    cpu_cfs_quota_period      = "100ms"
    cpu_manager_policy        = "static"
    image_gc_high_threshold   = 90
    image_gc_low_threshold    = 70
    pod_max_pid               = 4096
    topology_manager_policy   = "best-effort"
  }

  linux_os_config {
    swap_file_size_mb            = 512
    transparent_huge_page        = "madvise"
    transparent_huge_page_defrag = "defer"

    sysctl_config {
      fs_aio_max_nr                      = 65536
      fs_file_max                        = 100000
      fs_inotify_max_user_watches        = 1000000
      fs_nr_open                         = 1048576
      kernel_threads_max                 = 200000
      net_core_netdev_max_backlog        = 1800
      net_core_optmem_max                = 30000
      net_core_rmem_default              = 300001
      net_core_rmem_max                  = 300002
      net_core_somaxconn                 = 5000
      net_core_wmem_default              = 300003
      net_core_wmem_max                  = 300004
      net_ipv4_ip_local_port_range_min   = 32768
      net_ipv4_ip_local_port_range_max   = 60000
      net_ipv4_neigh_default_gc_thresh1  = 128
      net_ipv4_neigh_default_gc_thresh2  = 512
      net_ipv4_neigh_default_gc_thresh3  = 1024
      net_ipv4_tcp_fin_timeout           = 60
      net_ipv4_tcp_keepalive_intvl       = 70
      net_ipv4_tcp_keepalive_probes      = 9
      net_ipv4_tcp_keepalive_time        = 6000
      net_ipv4_tcp_max_syn_backlog       = 2048
      net_ipv4_tcp_max_tw_buckets        = 100001
      net_ipv4_tcp_tw_reuse              = true
      net_netfilter_nf_conntrack_buckets = 65537
      net_netfilter_nf_conntrack_max     = 200001
      vm_max_map_count                   = 65538
      vm_swappiness                      = 45
      vm_vfs_cache_pressure              = 80
    }
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "spot" {
  provider = steady

  name                  = "spot"
  kubernetes_cluster_id = local.cluster
  vm_size               = "Standard_D4s_v5"
  node_count            = var.changed ? 0 : 2
  fips_enabled          = true
  priority              = "Spot"
  eviction_policy       = "Deallocate"
  spot_max_price        = 0.1
  node_labels           = { "kubernetes.azure.com/scalesetpriority" = "spot" }
  node_taints           = ["kubernetes.azure.com/scalesetpriority=spot:NoSchedule"]
}

resource "azurerm_kubernetes_cluster_node_pool" "win" {
  provider = steady

  name                  = "win"
  kubernetes_cluster_id = local.cluster
  vm_size               = "Standard_D4s_v5"
  os_type               = "Windows"
  os_sku                = "Windows2022"

  upgrade_settings {
    max_surge = "1"
  }

  windows_profile {
    outbound_nat_enabled = false
  }
}
