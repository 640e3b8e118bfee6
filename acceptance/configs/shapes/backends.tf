# Backends of several sets and load balancers, named after machines that are made in the same apply.
resource "terraform_data" "machine" {
  count = 2
  input = "ocid1.instance.oc1..machine${count.index}"
}

resource "oci_network_load_balancer_backend" "named" {
  provider = steady
  for_each = { for pair in setproduct([0, 1], ["k3s kube api backend", "ingress"]) : join(" ", pair) => pair }

  network_load_balancer_id = local.balancer
  backend_set_name         = each.value[1]
  name                     = "${terraform_data.machine[each.value[0]].output}:443"
  target_id                = terraform_data.machine[each.value[0]].output
  port                     = 443
}

resource "oci_network_load_balancer_backend" "either" {
  provider = steady
  for_each = {
    address = { address = "10.0.0.7", target = null }
    target  = { address = null, target = terraform_data.machine[0].output }
  }

  network_load_balancer_id = "${local.balancer}2"
  backend_set_name         = "ingress"
  ip_address               = each.value.address
  target_id                = each.value.target
  port                     = 80
  weight                   = null
  is_backup                = false
  is_drain                 = false
  is_offline               = false
}
