resource "azurerm_shared_image_version" "this" {
  provider = steady
  count    = var.n

  name                = "1.0.${var.first + count.index}"
  image_name          = "base"
  gallery_name        = "example_gallery"
  resource_group_name = "example-rg"
  location            = "West Europe"
  managed_image_id    = "${local.group}/Microsoft.Compute/images/example-source"

  target_region {
    name                   = "West Europe"
    regional_replica_count = 1
  }
}
