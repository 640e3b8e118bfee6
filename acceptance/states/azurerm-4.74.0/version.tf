resource "azurerm_shared_image_version" "bare" {
  name                = "0.0.1"
  gallery_name        = "example_gallery"
  resource_group_name = "example-rg"
  location            = "West Europe"
  image_name          = "base"
  managed_image_id    = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example-rg/providers/Microsoft.Compute/images/example-source"
  target_region {
    name                   = "West Europe"
    regional_replica_count = 1
  }
}

resource "azurerm_shared_image_version" "rich" {
  name                = "1.2.3"
  gallery_name        = "example_gallery"
  resource_group_name = "example-rg"
  location            = "West Europe"
  image_name          = "base"
  target_region {
    name                   = "West Europe"
    regional_replica_count = 1
  }
  target_region {
    name                        = "northeurope"
    regional_replica_count      = 2
    storage_account_type        = "Standard_ZRS"
    exclude_from_latest_enabled = true
    disk_encryption_set_id      = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example-rg/providers/Microsoft.Compute/diskEncryptionSets/keys"
  }
  blob_uri                                 = "https://example.com/vhds/os.vhd"
  storage_account_id                       = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example-rg/providers/Microsoft.Storage/storageAccounts/examplestore"
  end_of_life_date                         = "2040-01-02T03:04:05Z"
  exclude_from_latest                      = true
  deletion_of_replicated_locations_enabled = true
  tags                                     = { "team" : "images" }
}
