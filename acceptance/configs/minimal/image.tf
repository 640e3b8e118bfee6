resource "azurerm_shared_image" "this" {
  provider = steady
  count    = var.n

  name                = "item${var.first + count.index}"
  gallery_name        = "example_gallery"
  resource_group_name = "example-rg"
  location            = "West Europe"
  os_type             = "Linux"

  identifier {
    publisher = "Example"
    offer     = "linux"
    sku       = "item${var.first + count.index}"
  }
}
