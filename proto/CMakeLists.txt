set(generated)
foreach(name tfplugin6 controller)
  set(outputs ${name}.pb.cc ${name}.pb.h ${name}.grpc.pb.cc ${name}.grpc.pb.h)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out=${PROJECT_BINARY_DIR}
            --grpc_out=${PROJECT_BINARY_DIR} --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN}
            ${CMAKE_CURRENT_SOURCE_DIR}/${name}.proto
    DEPENDS ${name}.proto)
  list(APPEND generated ${outputs})
endforeach()

steady_library(steady_proto SOURCES ${generated} LINKS PkgConfig::grpc protobuf::libprotobuf)
target_include_directories(steady_proto SYSTEM PUBLIC ${PROJECT_BINARY_DIR})
target_compile_options(steady_proto PRIVATE -w)
