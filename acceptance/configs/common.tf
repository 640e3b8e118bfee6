# What the configurations in this folder share.
variable "n" {
  description = "How many objects a minimal configuration has."
  default     = 1
}

variable "first" {
  description = "The number in the name of the first."
  default     = 0
}

variable "changed" {
  description = "Whether a full configuration has other values for all that can change in place."
  default     = false
}

locals {
  group    = "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example-rg/providers"
  vault    = "${local.group}/Microsoft.DataProtection/backupVaults/example-vault"
  cluster  = "${local.group}/Microsoft.ContainerService/managedClusters/example-aks"
  snapshot = "${local.group}/Microsoft.ContainerService/snapshots/example-snapshot"
  subnets  = "${local.group}/Microsoft.Network/virtualNetworks/example-vnet/subnets"
  storage  = "${local.group}/Microsoft.Storage/storageAccounts/examplestore"
  balancer = "ocid1.networkloadbalancer.oc1.eu-zurich-1.examplebalancer"
}
