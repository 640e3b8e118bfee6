resource "azurerm_data_protection_backup_instance_kubernetes_cluster" "this" {
  provider = steady
  count    = var.n

  name                         = "item${var.first + count.index}"
  location                     = "West Europe"
  vault_id                     = local.vault
  backup_policy_id             = "${local.vault}/backupPolicies/daily"
  kubernetes_cluster_id        = local.cluster
  snapshot_resource_group_name = "example-rg"
}
