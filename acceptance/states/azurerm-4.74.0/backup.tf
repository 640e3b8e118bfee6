resource "azurerm_data_protection_backup_instance_kubernetes_cluster" "bare" {
  name                         = "bare"
  location                     = "West Europe"
  vault_id                     = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example-rg/providers/Microsoft.DataProtection/backupVaults/example-vault"
  kubernetes_cluster_id        = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example-rg/providers/Microsoft.ContainerService/managedClusters/example-aks"
  backup_policy_id             = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example-rg/providers/Microsoft.DataProtection/backupVaults/example-vault/backupPolicies/daily"
  snapshot_resource_group_name = "example-rg"
}

resource "azurerm_data_protection_backup_instance_kubernetes_cluster" "rich" {
  name                         = "rich"
  location                     = "West Europe"
  vault_id                     = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example-rg/providers/Microsoft.DataProtection/backupVaults/example-vault"
  kubernetes_cluster_id        = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example-rg/providers/Microsoft.ContainerService/managedClusters/example-aks"
  backup_policy_id             = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example-rg/providers/Microsoft.DataProtection/backupVaults/example-vault/backupPolicies/daily"
  snapshot_resource_group_name = "example-rg"
  backup_datasource_parameters {
    included_namespaces              = ["shop", "billing"]
    excluded_namespaces              = ["scratch"]
    included_resource_types          = ["deployments.apps"]
    excluded_resource_types          = ["secrets"]
    label_selectors                  = ["tier=gold"]
    cluster_scoped_resources_enabled = true
    volume_snapshot_enabled          = true
  }
}
