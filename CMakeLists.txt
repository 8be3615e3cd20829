cmake_minimum_required(VERSION 3.25)
project(snug VERSION 0.1.0 LANGUAGES CXX)

option(SNUG_OPENBLAS "Use OpenBLAS for large matrix products" ON)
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
  $<$<CXX_COMPILER_ID:GNU>:-Wno-psabi -Wno-restrict>)  # GCC 12 sees overlaps in std::string that are not there

# snug_library(name FOLDERS folder... [EXCEPT file...]) makes snug_<name> from the folders' sources.
function(snug_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;EXCEPT;WITH")
  list(TRANSFORM arg_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${arg_FOLDERS})
  list(REMOVE_ITEM sources "" ${arg_EXCEPT})
  add_library(snug_${name} STATIC ${sources} ${arg_WITH})
  add_library(snug::${name} ALIAS snug_${name})
  target_compile_features(snug_${name} PUBLIC cxx_std_20)
  target_include_directories(snug_${name} PUBLIC ${PROJECT_BINARY_DIR}/include)
  target_link_libraries(snug_${name} PRIVATE snug_options)
endfunction()

find_package(Threads REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)

find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_library(EXIF_LIBRARY exif REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
# fmt and toml++ are used as headers only, although their packages' CMake files would link a library.
foreach(header fmt/format.h toml++/toml.h stb/stb_image.h libexif/exif-data.h utf8proc.h
    flatbuffers/flatbuffers.h protozero/pbf_writer.hpp)
  string(MAKE_C_IDENTIFIER "folder of ${header}" folder)
  find_path(${folder} ${header} REQUIRED)
  target_include_directories(snug_options SYSTEM INTERFACE ${${folder}})
endforeach()

# matmul goes with autograd, so that a program that only reads models needs no OpenBLAS.
snug_library(tensor FOLDERS tensor EXCEPT tensor/matmul.cpp)
target_link_libraries(snug_tensor PRIVATE TBB::tbb)
include(cmake/kernels.cmake)

snug_library(autograd FOLDERS autograd WITH tensor/matmul.cpp)
target_link_libraries(snug_autograd PUBLIC snug_tensor)
target_compile_definitions(snug_autograd PRIVATE SNUG_OPENBLAS=$<BOOL:${SNUG_OPENBLAS}>)
if(SNUG_OPENBLAS)
  # The pthread build: the serial one is unsafe under calls from several threads.
  find_library(OPENBLAS_LIBRARY openblas PATH_SUFFIXES openblas-pthread REQUIRED)
  find_path(OPENBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas-pthread openblas REQUIRED)
  target_include_directories(snug_autograd SYSTEM PRIVATE ${OPENBLAS_INCLUDE_DIR})
  target_link_libraries(snug_autograd PRIVATE ${OPENBLAS_LIBRARY})
endif()

snug_library(data FOLDERS data)
target_link_libraries(snug_data PUBLIC snug_tensor PRIVATE ZLIB::ZLIB ${EXIF_LIBRARY} ${UTF8PROC_LIBRARY})

snug_library(model FOLDERS nn/graph nn/runtime)
target_link_libraries(snug_model PUBLIC snug_tensor nlohmann_json::nlohmann_json)

snug_library(export FOLDERS nn/export)
target_link_libraries(snug_export PUBLIC snug_model)
target_compile_definitions(snug_export PRIVATE FMT_HEADER_ONLY=1)
include(cmake/embed.cmake)
file(GLOB c_kernels CONFIGURE_DEPENDS nn/export/c/*.h)
snug_embed(snug_export c ${c_kernels})

snug_library(nn FOLDERS nn)
target_link_libraries(snug_nn PUBLIC snug_autograd snug_data snug_model)

snug_library(nas FOLDERS nas)
target_link_libraries(snug_nas PUBLIC snug_nn snug_export)
set_source_files_properties(nas/measurement.cpp PROPERTIES COMPILE_DEFINITIONS SNUG_VERSION="${PROJECT_VERSION}")

snug_library(apps FOLDERS apps apps/report EXCEPT apps/main.cpp)
target_link_libraries(snug_apps PUBLIC snug_nas PRIVATE CLI11::CLI11)
snug_embed(snug_apps report ${PROJECT_SOURCE_DIR}/apps/report/style.css)
target_compile_definitions(snug_apps PUBLIC FMT_HEADER_ONLY=1)
foreach(target snug_apps snug_export)
  target_compile_options(${target} PRIVATE -O1)  # nothing there is hot, and it builds in half the time
endforeach()

add_executable(snug apps/main.cpp)
target_link_libraries(snug PRIVATE snug_apps snug_options)

if(SNUG_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SNUG_SCALAR)
  add_executable(snug_count bench/arm/count.cpp)
  target_link_libraries(snug_count PRIVATE snug_nn snug_options)
endif()
if(SNUG_BENCHMARKS)
  add_subdirectory(bench)
endif()
