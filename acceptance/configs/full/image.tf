resource "azurerm_shared_image" "full" {
  provider = steady

  name                                = "full"
  gallery_name                        = "example_gallery"
  resource_group_name                 = "example-rg"
  location                            = "West Europe"
  os_type                             = "Windows"
  architecture                        = "Arm64"
  hyper_v_generation                  = "V2"
  specialized                         = true
  description                         = var.changed ? null : "\"Hardened\" für Tests"
  eula                                = "Example terms"
  privacy_statement_uri               = "https://example.com/privacy"
  release_note_uri                    = "https://example.com/notes/${var.changed ? 2 : 1}"
  end_of_life_date                    = var.changed ? "2041-01-02T03:04:05Z" : "2040-01-02T05:04:05+02:00"
  disk_types_not_allowed              = var.changed ? [] : ["Standard_LRS"]
  min_recommended_vcpu_count          = var.changed ? null : 2
  max_recommended_vcpu_count          = var.changed ? 32 : 16
  min_recommended_memory_in_gb        = var.changed ? 8 : 4
  max_recommended_memory_in_gb        = var.changed ? 128 : 64
  trusted_launch_enabled              = true
  hibernation_enabled                 = true
  accelerated_network_support_enabled = true
  disk_controller_type_nvme_enabled   = true
  tags                                = var.changed ? { team = "platform" } : { team = "images", Stage = "test" }

  identifier {
    publisher = "Example"
    offer     = "windows"
    sku       = "full"
  }

  purchase_plan {
    name      = "plan"
    publisher = "Example"
    product   = "windows"
  }
}
