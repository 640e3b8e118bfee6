resource "oci_network_load_balancer_backend" "address" {
  network_load_balancer_id = "ocid1.networkloadbalancer.oc1.eu-zurich-1.examplebalancer"
  backend_set_name         = "k3s kube api backend"
  port                     = 6443
  ip_address               = "10.0.0.3"
  weight                   = 3
  timeouts { create = "5m" }
}
resource "oci_network_load_balancer_backend" "target" {
  network_load_balancer_id = "ocid1.networkloadbalancer.oc1.eu-zurich-1.examplebalancer"
  backend_set_name         = "k3s kube api backend"
  port                     = 6443
  target_id                = "ocid1.instance.oc1.eu-zurich-1.exampleinstance0000"
}
resource "oci_network_load_balancer_backend" "named" {
  network_load_balancer_id = "ocid1.networkloadbalancer.oc1.eu-zurich-1.examplebalancer"
  backend_set_name         = "k3s kube api backend"
  port                     = 6443
  target_id                = "ocid1.instance.oc1.eu-zurich-1.exampleinstance0001"
  name                     = "k3s server 1"
  is_drain                 = true
}
