find_package(benchmark REQUIRED)

add_executable(snug_bench kernels.cpp)
target_link_libraries(snug_bench PRIVATE snug_nn snug_options benchmark::benchmark_main)

# snug_workload is the engine's half of the comparisons in peers/.
foreach(source workload latency cortex_m7 tabled copies modules novelty forecast/curves forecast/features forecast/ranking)
  get_filename_component(name ${source} NAME)
  add_executable(snug_${name} ${source}.cpp)
  target_include_directories(snug_${name} PRIVATE ../tests)
  target_link_libraries(snug_${name} PRIVATE snug_nas snug_options)
  target_compile_options(snug_${name} PRIVATE -O1)  # what they time is in the libraries
endforeach()
target_compile_definitions(snug_cortex_m7 PRIVATE SNUG_FIRMWARE_SCRIPT="${PROJECT_SOURCE_DIR}/scripts/firmware")
