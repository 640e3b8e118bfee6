steady_library(steady_resources
  SOURCES catalog.cc creation.cc delete_board.cc lifecycle.cc mapping.cc notes.cc object_type.cc
          resumption.cc runtime.cc settings.cc write_loop.cc
          azure/arm_type.cc azure/attributes.cc azure/backup_instance.cc azure/gallery_type.cc
          azure/kusto_endpoint.cc azure/shared_image.cc azure/shared_image_version.cc
          azure/node_pool/node_pool.cc azure/node_pool/pool_body.cc azure/node_pool/rotation.cc
          azure/node_pool/rules.cc azure/node_pool/schema.cc azure/node_pool/snapshot_check.cc
          azure/node_pool/blocks.cc azure/node_pool/vm_size.cc
          oci/backend.cc oci/backend_id.cc
  LINKS steady_framework steady_transport)

steady_test(resources_test LABEL unit SOURCES azure/node_pool/vm_size_test.cc LINKS steady_resources)
