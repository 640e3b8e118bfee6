# Pools from a map of objects whose fields are nearly all null, with 3.x names, a random suffix and
# create_before_destroy.
variable "pools" {
  type = map(object({
    size        = string
    autoscale   = optional(bool)
    encrypt     = optional(bool)
    public      = optional(bool)
    min         = optional(number)
    max         = optional(number)
    count       = optional(number)
    labels      = optional(map(string))
    taints      = optional(list(string))
    zones       = optional(set(string))
    subnet      = optional(string)
    kubelet     = optional(object({ log_files = optional(number), policy = optional(string) }))
    linux       = optional(object({ sysctls = optional(list(object({ swappiness = optional(number) })), []) }))
    upgrade     = optional(object({ surge = string, drain = optional(number) }))
    disk_type   = optional(string)
    os_sku      = optional(string)
    snapshot_id = optional(string)
  }))
  default = {
    a = { size = "Standard_DS2_v2" }
    b = { size = "Standard_DS2_v2", kubelet = {}, linux = { sysctls = [{}] }, labels = {}, taints = [], zones = [] }
    c = { size = "Standard_DS2_v2", autoscale = true, min = 0, max = 2, upgrade = { surge = "1" }, linux = { sysctls = [{ swappiness = 5 }] } }
  }
}

resource "terraform_data" "generation" {
  triggers_replace = var.changed
}

resource "azurerm_kubernetes_cluster_node_pool" "extra" {
  provider = steady
  for_each = var.pools

  name                   = "${each.key}${substr(md5(uuid()), 0, 6)}"
  kubernetes_cluster_id  = local.cluster
  vm_size                = each.value.size
  enable_auto_scaling    = each.value.autoscale
  enable_host_encryption = each.value.encrypt
  enable_node_public_ip  = each.value.public
  min_count              = each.value.min
  max_count              = each.value.max
  node_count             = each.value.count
  node_labels            = each.value.labels
  node_taints            = each.value.taints
  zones                  = each.value.zones
  vnet_subnet_id         = each.value.subnet
  os_disk_type           = each.value.disk_type
  os_sku                 = each.value.os_sku
  snapshot_id            = each.value.snapshot_id

  dynamic "kubelet_config" {
    for_each = each.value.kubelet[*]
    content {
      container_log_max_line = kubelet_config.value.log_files
      cpu_manager_policy     = kubelet_config.value.policy
    }
  }
  dynamic "linux_os_config" {
    for_each = each.value.linux[*]
    content {
      dynamic "sysctl_config" {
        for_each = linux_os_config.value.sysctls
        content {
          vm_swappiness = sysctl_config.value.swappiness
        }
      }
    }
  }
  dynamic "upgrade_settings" {
    for_each = each.value.upgrade[*]
    content {
      max_surge                = upgrade_settings.value.surge
      drain_timeout_in_minutes = upgrade_settings.value.drain
    }
  }

  lifecycle {
    create_before_destroy = true
    ignore_changes        = [name]
    replace_triggered_by  = [terraform_data.generation]
  }
}
