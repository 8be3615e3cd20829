cmake_minimum_required(VERSION 3.22)
project(snug VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Finds, trains and exports the most accurate neural network that fits a small device")

option(SNUG_OPENBLAS "Use OpenBLAS for large matrix products" ON)
option(SNUG_DOWNLOADS "Download pretrained networks, with libcurl" ON)
option(SNUG_MPI "Spread training and the search over MPI ranks" OFF)
option(SNUG_RUNTIME_ONLY "Build only snug::runtime, which needs just oneTBB and nlohmann-json" OFF)
option(SNUG_SCALAR "Also build one-lane kernels, as a yardstick" OFF)
option(SNUG_TESTS "Build the tests" OFF)
option(SNUG_FUZZ "Link the fuzz targets with libFuzzer" OFF)
option(SNUG_BENCHMARKS "Build the benchmarks" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

# Headers are included as <snug/tensor/...>, through one link per folder.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/snug)
foreach(folder tensor autograd data nn nas apps)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/include/snug/${folder} SYMBOLIC)
endforeach()

add_library(snug_options INTERFACE)
target_compile_features(snug_options INTERFACE cxx_std_20)
target_include_directories(snug_options INTERFACE ${PROJECT_BINARY_DIR}/include)
target_compile_options(snug_options INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wold-style-cast -Wnon-virtual-dtor
  -Woverloaded-virtual -Wimplicit-fallthrough -Wno-missing-field-initializers
  $<$<CONFIG:>:-O3>  # inside a project that names no build type
  $<$<CXX_COMPILER_ID:GNU>:-Wno-psabi -Wno-restrict>)  # GCC 12 sees overlaps in std::string that are not there
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  # It takes a reference into a registry, looked up by a temporary key, for a reference to that key.
  target_compile_options(snug_options INTERFACE -Wno-dangling-reference)
endif()

include(cmake/unity.cmake)
if(SNUG_UNITY AND CMAKE_CXX_COMPILER_ID MATCHES Clang)
  target_compile_options(snug_options INTERFACE -Wno-shadow)  # it would hold one file's constants against the next
endif()

# snug_library(name FOLDERS folder... [EXCEPT file...] [WITH file...]) makes snug::<name> from the folders' sources.
function(snug_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;EXCEPT;WITH")
  list(TRANSFORM arg_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${arg_FOLDERS})
  list(REMOVE_ITEM sources "" ${arg_EXCEPT})
  add_library(snug_${name} STATIC ${sources} ${arg_WITH})
  add_library(snug::${name} ALIAS snug_${name})
  snug_join_folders(snug_${name} ${sources})
  set_target_properties(snug_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(snug_${name} PUBLIC cxx_std_20)
  target_include_directories(snug_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  target_link_libraries(snug_${name} PRIVATE $<BUILD_INTERFACE:snug_options>)
endfunction()

# snug_link_found(target name [find_library's options]). The installed package links it by name, wherever it is then.
function(snug_link_found target name)
  find_library(SNUG_${name}_LIBRARY ${name} ${ARGN} REQUIRED)
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:${SNUG_${name}_LIBRARY}> $<INSTALL_INTERFACE:${name}>)
endfunction()

# Inside another project, only what that links is built.
if(NOT PROJECT_IS_TOP_LEVEL)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

find_package(Threads REQUIRED)
find_package(TBB REQUIRED)
find_package(nlohmann_json REQUIRED)

# A program that only runs models needs to scale pictures and to run a front end, but no OpenBLAS. So three files
# go with other folders.
snug_library(tensor FOLDERS tensor tensor/gemm tensor/memory EXCEPT tensor/matmul.cpp WITH data/picture.cpp data/signal/front_end.cpp)
target_link_libraries(snug_tensor PRIVATE TBB::tbb)
include(cmake/kernels.cmake)

snug_library(runtime FOLDERS nn/graph nn/io nn/models nn/runtime)
target_link_libraries(snug_runtime PUBLIC snug_tensor nlohmann_json::nlohmann_json)
set(snug_installed snug_tensor snug_runtime)

if(NOT SNUG_RUNTIME_ONLY)
  include(cmake/training.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()

if(SNUG_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SNUG_SCALAR)
  add_executable(snug_count bench/arm/count.cpp)
  target_link_libraries(snug_count PRIVATE snug_nn snug_options)
endif()
if(CMAKE_CROSSCOMPILING AND NOT SNUG_RUNTIME_ONLY)
  add_executable(snug_estimate EXCLUDE_FROM_ALL bench/arm/estimate.cpp)
  target_include_directories(snug_estimate PRIVATE tests)
  target_link_libraries(snug_estimate PRIVATE snug_nas snug_options)
endif()
if(SNUG_BENCHMARKS)
  add_subdirectory(bench)
endif()
