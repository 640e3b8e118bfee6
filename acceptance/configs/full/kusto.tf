resource "azurerm_kusto_cluster_managed_private_endpoint" "full" {
  provider = steady

  name                         = "full"
  resource_group_name          = "example-rg"
  cluster_name                 = "examplekusto"
  private_link_resource_id     = local.storage
  private_link_resource_region = "West Europe"
  group_id                     = "dfs"
  request_message              = var.changed ? "Still waiting" : "Please approve"
}
