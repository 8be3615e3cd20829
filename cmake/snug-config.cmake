# What find_package(snug) reads.
include(CMakeFindDependencyMacro)
find_dependency(TBB)
find_dependency(nlohmann_json)
include(${CMAKE_CURRENT_LIST_DIR}/snug-targets.cmake)
