resource "azurerm_kusto_cluster_managed_private_endpoint" "bare" {
  name                     = "bare"
  resource_group_name      = "example-rg"
  cluster_name             = "examplekusto"
  private_link_resource_id = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example-rg/providers/Microsoft.Storage/storageAccounts/examplestore"
  group_id                 = "blob"
}

resource "azurerm_kusto_cluster_managed_private_endpoint" "rich" {
  name                         = "rich"
  resource_group_name          = "example-rg"
  cluster_name                 = "examplekusto"
  private_link_resource_id     = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example-rg/providers/Microsoft.Storage/storageAccounts/examplestore"
  group_id                     = "dfs"
  private_link_resource_region = "westeurope"
  request_message              = "Please approve"
}
