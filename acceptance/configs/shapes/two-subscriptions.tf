provider "steady" {
  alias = "other"
  azure {
    subscription_id = "55555555-5555-4555-8555-555555555555"
  }
}

resource "azurerm_shared_image" "other" {
  provider = steady.other

  name                = "item0"
  gallery_name        = "example_gallery"
  resource_group_name = "example-rg"
  location            = "westeurope"
  os_type             = "Linux"

  identifier {
    publisher = "Example"
    offer     = "linux"
    sku       = "other"
  }
}
