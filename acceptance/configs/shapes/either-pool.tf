# count picks one of two blocks that have the same remote name.
resource "azurerm_kubernetes_cluster_node_pool" "scaled" {
  provider = steady
  count    = var.changed ? 1 : 0

  name                  = "item0"
  kubernetes_cluster_id = local.cluster
  vm_size               = "Standard_DS2_v2"
  auto_scaling_enabled  = true
  node_count            = 1
  min_count             = 1
  max_count             = 5

  lifecycle {
    ignore_changes = [node_count]
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "fixed" {
  provider = steady
  count    = var.changed ? 0 : 1

  name                  = "item0"
  kubernetes_cluster_id = local.cluster
  vm_size               = "Standard_DS2_v2"
  node_count            = 1
}
