# Everything above the runtime: autograd, data, exports, training, the search and the program.
find_package(ZLIB REQUIRED)
find_package(CLI11 REQUIRED)
# fmt and toml++ are used as headers only, although their packages' CMake files would link a library.
foreach(header fmt/format.h toml++/toml.h stb/stb_image.h jpeglib.h jconfig.h libexif/exif-data.h png.h
    webp/demux.h csv.h utf8proc.h sha2.h xxhash.h flatbuffers/flatbuffers.h protozero/pbf_writer.hpp)
  string(MAKE_C_IDENTIFIER "folder of ${header}" folder)
  find_path(${folder} ${header} REQUIRED)
  target_include_directories(snug_options SYSTEM INTERFACE ${${folder}})
endforeach()
target_compile_definitions(snug_options INTERFACE FMT_HEADER_ONLY=1)

snug_library(autograd FOLDERS autograd autograd/maps WITH tensor/matmul.cpp)
target_link_libraries(snug_autograd PUBLIC snug_tensor)
if(SNUG_OPENBLAS)
  # The pthread build: the serial one is unsafe under calls from several threads.
  find_library(SNUG_OPENBLAS_FILE NAMES libopenblas.so.0 openblas PATH_SUFFIXES openblas-pthread REQUIRED)
  set_property(SOURCE tensor/matmul.cpp PROPERTY COMPILE_DEFINITIONS SNUG_OPENBLAS_FILE="${SNUG_OPENBLAS_FILE}")
  target_link_libraries(snug_autograd PRIVATE ${CMAKE_DL_LIBS})
  find_path(OPENBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas-pthread openblas REQUIRED)
  target_include_directories(snug_autograd SYSTEM PRIVATE ${OPENBLAS_INCLUDE_DIR})
endif()

snug_library(data FOLDERS data data/io data/image data/layout data/copies data/text data/signal data/sound data/sensors
  EXCEPT data/picture.cpp data/signal/front_end.cpp)
# For static linking, each comes before what it needs. Only libwebp's encoder would need libsharpyuv.
foreach(library jpeg png16 webpdemux webp exif csv utf8proc md)
  snug_link_found(snug_data ${library})
endforeach()
target_link_libraries(snug_data PUBLIC snug_tensor PRIVATE $<BUILD_INTERFACE:ZLIB::ZLIB> $<INSTALL_INTERFACE:z>
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

find_path(SNDFILE_INCLUDE_DIR sndfile.h)
find_path(SOXR_INCLUDE_DIR soxr.h)
set(has_sound OFF)
if(SNDFILE_INCLUDE_DIR AND SOXR_INCLUDE_DIR AND NOT CMAKE_CROSSCOMPILING)
  set(has_sound ON)
endif()
option(SNUG_SOUND "Read sound files, with libsndfile and soxr" ${has_sound})
set_property(SOURCE data/sound/sound_file.cpp PROPERTY COMPILE_DEFINITIONS SNUG_SOUND=$<BOOL:${SNUG_SOUND}>)
if(SNUG_SOUND)
  target_include_directories(snug_data SYSTEM PRIVATE ${SNDFILE_INCLUDE_DIR} ${SOXR_INCLUDE_DIR})
  snug_link_found(snug_data sndfile)
  snug_link_found(snug_data soxr)
endif()

if(SNUG_DOWNLOADS)
  find_path(CURL_INCLUDE_DIR curl/curl.h REQUIRED)
  target_include_directories(snug_data SYSTEM PRIVATE ${CURL_INCLUDE_DIR})
  set_property(SOURCE data/io/download.cpp PROPERTY COMPILE_DEFINITIONS SNUG_CURL_FILE="libcurl.so.4")
  target_link_libraries(snug_data PRIVATE ${CMAKE_DL_LIBS})
endif()

snug_library(export FOLDERS nn/export nn/export/generator)
target_link_libraries(snug_export PUBLIC snug_runtime PRIVATE snug_data)
include(cmake/embed.cmake)
file(GLOB c_kernels CONFIGURE_DEPENDS nn/export/c/*.h nn/export/c/*.ino)
snug_embed(snug_export c ${c_kernels} ${PROJECT_SOURCE_DIR}/data/signal/front_end_core.h)

# A target of its own, so that switching MPI on compiles one file.
add_library(snug_ranks OBJECT nn/ranks.cpp)
target_link_libraries(snug_ranks PRIVATE snug_options)
target_compile_definitions(snug_ranks PRIVATE SNUG_MPI=$<BOOL:${SNUG_MPI}>)
snug_library(nn FOLDERS nn nn/language nn/modules nn/novelty nn/train nn/pretrained nn/tasks nn/reporting nn/import nn/signal EXCEPT nn/ranks.cpp WITH $<TARGET_OBJECTS:snug_ranks>)
target_link_libraries(snug_nn PUBLIC snug_autograd snug_data snug_runtime)
if(SNUG_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  target_link_libraries(snug_ranks PRIVATE MPI::MPI_CXX)
  target_link_libraries(snug_nn PRIVATE ${MPI_CXX_LIBRARIES})
endif()

snug_library(nas FOLDERS nas nas/forecast nas/spaces nas/devices nas/transfer nas/fit nas/fit/summary nas/signal)
target_link_libraries(snug_nas PUBLIC snug_nn snug_export)
snug_embed(snug_nas profiles ${PROJECT_SOURCE_DIR}/nas/devices/pi3b.json)
set_property(SOURCE nas/devices/measurement.cpp apps/cli/command_line.cpp PROPERTY COMPILE_DEFINITIONS SNUG_VERSION="${PROJECT_VERSION}")

snug_library(apps FOLDERS apps/cli apps/commands apps/report)
target_link_libraries(snug_apps PUBLIC snug_nas PRIVATE CLI11::CLI11)
snug_embed(snug_apps report ${PROJECT_SOURCE_DIR}/apps/report/style.css)
foreach(target snug_apps snug_export)
  target_compile_options(${target} PRIVATE -O1)  # nothing there is hot, and it builds in half the time
endforeach()
set_property(SOURCE nn/export/generator/stages.cpp nn/export/generator/plan.cpp PROPERTY COMPILE_OPTIONS -O2)  # a search plans each candidate

add_executable(snug apps/main.cpp)
target_link_libraries(snug PRIVATE snug_apps snug_options)
list(APPEND snug_installed snug_autograd snug_data snug_export snug_nn snug_nas snug)
