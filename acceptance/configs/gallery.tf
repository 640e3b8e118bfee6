resource "azurerm_shared_image_gallery" "this" {
  name                = "new_gallery"
  resource_group_name = "example-rg"
  location            = "westeurope"
}
