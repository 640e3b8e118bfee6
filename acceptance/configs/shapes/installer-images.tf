# Two images and a version of each from a blob, in a resource group that is unknown at plan.
resource "terraform_data" "group" {
  input = "example-rg"
}

resource "azurerm_shared_image" "boot" {
  provider = steady
  for_each = toset(["V1", "V2"])

  name                = "boot-${each.key}"
  gallery_name        = "example_gallery"
  resource_group_name = terraform_data.group.output
  location            = "westeurope"
  os_type             = "Linux"
  hyper_v_generation  = each.key

  identifier {
    publisher = "Example"
    offer     = "boot"
    sku       = each.key
  }
}

resource "azurerm_shared_image_version" "boot" {
  provider = steady
  for_each = azurerm_shared_image.boot

  name                = "1.0.0"
  gallery_name        = each.value.gallery_name
  image_name          = each.value.name
  resource_group_name = each.value.resource_group_name
  location            = each.value.location
  blob_uri            = "https://examplestore.invalid/vhd/boot.vhd"
  storage_account_id  = local.storage

  dynamic "target_region" {
    for_each = terraform_data.group.output == "" ? [] : [each.value.location]
    content {
      name                   = target_region.value
      regional_replica_count = 1
    }
  }
}
