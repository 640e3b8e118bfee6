resource "azurerm_kubernetes_cluster_node_pool" "bare" {
  name                  = "bare"
  kubernetes_cluster_id = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example-rg/providers/Microsoft.ContainerService/managedClusters/example-aks"
  vm_size               = "Standard_DS2_v2"
  node_count            = 1
  upgrade_settings {
    max_surge = "10%"
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "rich" {
  name                  = "rich"
  kubernetes_cluster_id = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example-rg/providers/Microsoft.ContainerService/managedClusters/example-aks"
  vm_size               = "Standard_DS3_v2"
  upgrade_settings {
    max_surge                     = "33%"
    drain_timeout_in_minutes      = 20
    node_soak_duration_in_minutes = 5
  }
  snapshot_id             = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example-rg/providers/Microsoft.ContainerService/snapshots/example-snapshot"
  auto_scaling_enabled    = true
  min_count               = 2
  max_count               = 5
  max_pods                = 50
  zones                   = ["1", "2", "3"]
  orchestrator_version    = "1.33.2"
  os_disk_size_gb         = 64
  os_disk_type            = "Ephemeral"
  os_sku                  = "Ubuntu"
  host_encryption_enabled = true
  node_public_ip_enabled  = true
  workload_runtime        = "OCIContainer"
  vnet_subnet_id          = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example-rg/providers/Microsoft.Network/virtualNetworks/example-vnet/subnets/nodes"
  node_labels             = { "example.com/role" : "batch" }
  node_taints             = ["batch=true:NoSchedule"]
  tags                    = { "team" : "platform" }
  kubelet_config {
    cpu_manager_policy      = "static"
    cpu_cfs_quota_period    = "100ms"
    pod_max_pid             = 4096
    image_gc_high_threshold = 90
    image_gc_low_threshold  = 70
    container_log_max_files = 4
    allowed_unsafe_sysctls  = ["kernel.msg*", "net.*"]
  }
  linux_os_config {
    swap_file_size_mb     = 512
    transparent_huge_page = "madvise"
    sysctl_config {
      fs_file_max                      = 100000
      vm_swappiness                    = 10
      net_ipv4_ip_local_port_range_min = 32768
      net_ipv4_ip_local_port_range_max = 60000
    }
  }
  node_network_profile {
    node_public_ip_tags = { "RoutingPreference" : "Internet" }
    allowed_host_ports {
      port_start = 8000
      port_end   = 8010
      protocol   = "TCP"
    }
  }
}
