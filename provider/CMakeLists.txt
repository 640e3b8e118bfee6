add_subdirectory(framework)
add_subdirectory(plugin)
