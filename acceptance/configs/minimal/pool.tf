resource "azurerm_kubernetes_cluster_node_pool" "this" {
  provider = steady
  count    = var.n

  name                  = "item${var.first + count.index}"
  kubernetes_cluster_id = local.cluster
  vm_size               = "Standard_DS2_v2"
}
