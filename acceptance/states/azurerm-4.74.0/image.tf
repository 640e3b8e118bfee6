resource "azurerm_shared_image" "bare" {
  name                = "bare"
  gallery_name        = "example_gallery"
  resource_group_name = "example-rg"
  location            = "West Europe"
  os_type             = "Linux"
  identifier {
    publisher = "Example"
    offer     = "linux"
    sku       = "bare"
  }
}

resource "azurerm_shared_image" "rich" {
  name                = "rich"
  gallery_name        = "example_gallery"
  resource_group_name = "example-rg"
  location            = "West Europe"
  os_type             = "Linux"
  identifier {
    publisher = "Example"
    offer     = "linux"
    sku       = "rich"
  }
  hyper_v_generation                  = "V2"
  architecture                        = "Arm64"
  specialized                         = true
  description                         = "Base image, \"hardened\" für Tests"
  eula                                = "Example terms"
  privacy_statement_uri               = "https://example.com/privacy"
  release_note_uri                    = "https://example.com/notes"
  end_of_life_date                    = "2040-01-02T03:04:05Z"
  disk_types_not_allowed              = ["Standard_LRS", "Premium_LRS"]
  min_recommended_vcpu_count          = 2
  max_recommended_vcpu_count          = 16
  min_recommended_memory_in_gb        = 4
  max_recommended_memory_in_gb        = 64
  trusted_launch_enabled              = true
  hibernation_enabled                 = true
  accelerated_network_support_enabled = true
  disk_controller_type_nvme_enabled   = true
  tags                                = { "team" : "images", "Stage" : "test" }
  purchase_plan {
    name      = "plan"
    publisher = "Example"
    product   = "linux"
  }
}
