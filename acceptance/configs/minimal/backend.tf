resource "oci_network_load_balancer_backend" "this" {
  provider = steady
  count    = var.n

  network_load_balancer_id = local.balancer
  backend_set_name         = "k3s kube api backend"
  target_id                = "ocid1.instance.oc1..item${var.first + count.index}"
  port                     = 6443
}
