resource "oci_network_load_balancer_backend" "full" {
  provider = steady

  network_load_balancer_id = local.balancer
  backend_set_name         = "ingress"
  name                     = "web: 1"
  ip_address               = "10.0.0.3"
  port                     = 443
  weight                   = var.changed ? 5 : 3
  is_backup                = true
  is_drain                 = !var.changed
  is_offline               = var.changed
}
