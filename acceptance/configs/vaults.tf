resource "azurerm_data_protection_backup_instance_kubernetes_cluster" "this" {
  provider = steady
  for_each = { for pair in setproduct(range(var.vaults), range(var.n)) : join("-", pair) => pair[0] == 0 ? "" : "-${pair[0]}" }

  name                         = "item${each.key}"
  location                     = "westeurope"
  vault_id                     = "${local.vault}${each.value}"
  backup_policy_id             = "${local.vault}${each.value}/backupPolicies/daily"
  kubernetes_cluster_id        = "${local.cluster}${each.value}"
  snapshot_resource_group_name = "example-rg"
}

variable "vaults" {
  description = "How many vaults, each with a cluster of its own and n instances."
  default     = 2
}
