# Timeouts from a variable, empty lists, and namespaces both included and excluded.
variable "timeouts" {
  type    = object({ create = optional(string), read = optional(string), delete = optional(string) })
  default = { create = "45m" }
}

resource "azurerm_data_protection_backup_instance_kubernetes_cluster" "module" {
  provider = steady

  name                         = "module"
  location                     = "westeurope"
  vault_id                     = local.vault
  backup_policy_id             = "${local.vault}/backupPolicies/daily"
  kubernetes_cluster_id        = local.cluster
  snapshot_resource_group_name = "example-rg"

  backup_datasource_parameters {
    included_namespaces     = ["web"]
    excluded_namespaces     = ["kube-system"]
    included_resource_types = []
    excluded_resource_types = []
    label_selectors         = []
    volume_snapshot_enabled = null
  }

  dynamic "timeouts" {
    for_each = var.timeouts[*]
    content {
      create = timeouts.value.create
      read   = timeouts.value.read
      delete = timeouts.value.delete
    }
  }
}
