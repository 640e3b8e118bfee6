resource "oci_network_load_balancer_backend" "k3s" {
  network_load_balancer_id = "ocid1.networkloadbalancer.oc1.eu-zurich-1.examplebalancer"
  backend_set_name         = "k3s kube api backend"
  port                     = 6443
  count                    = 2
  target_id                = ["ocid1.instance.oc1.eu-zurich-1.exampleinstance0000", "ocid1.instance.oc1.eu-zurich-1.exampleinstance0001"][count.index]
}
