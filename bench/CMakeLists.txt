find_package(benchmark REQUIRED)

add_executable(snug_bench kernels.cpp)
target_link_libraries(snug_bench PRIVATE snug_nn snug_options benchmark::benchmark_main)

# The engine's half of the comparisons in peers/.
add_executable(snug_workload workload.cpp)
target_link_libraries(snug_workload PRIVATE snug_nas snug_options)

add_executable(snug_latency latency.cpp)
target_include_directories(snug_latency PRIVATE ../tests)
target_link_libraries(snug_latency PRIVATE snug_nas snug_options)
