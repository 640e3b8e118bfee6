resource "azurerm_shared_image_version" "full" {
  provider = steady

  name                                     = "9.9.9"
  image_name                               = "base"
  gallery_name                             = "example_gallery"
  resource_group_name                      = "example-rg"
  location                                 = "westeurope"
  blob_uri                                 = "https://example.com/vhds/os.vhd"
  storage_account_id                       = local.storage
  replication_mode                         = "Full"
  deletion_of_replicated_locations_enabled = true
  exclude_from_latest                      = !var.changed
  end_of_life_date                         = var.changed ? "2041-01-02T03:04:05Z" : "2040-01-02T03:04:05Z"
  tags                                     = var.changed ? {} : { team = "images" }

  target_region {
    name                   = "westeurope"
    regional_replica_count = var.changed ? 3 : 1
  }

  target_region {
    name                        = "North Europe"
    regional_replica_count      = 2
    storage_account_type        = "Standard_ZRS"
    exclude_from_latest_enabled = !var.changed
    disk_encryption_set_id      = "${local.group}/Microsoft.Compute/diskEncryptionSets/keys"
  }

  dynamic "target_region" {
    for_each = var.changed ? ["eastus2"] : []
    content {
      name                   = target_region.value
      regional_replica_count = 1
    }
  }
}
