resource "azurerm_kusto_cluster_managed_private_endpoint" "this" {
  provider = steady
  count    = var.n

  name                     = "item${var.first + count.index}"
  resource_group_name      = "example-rg"
  cluster_name             = "examplekusto"
  private_link_resource_id = local.storage
  group_id                 = "blob"
}
