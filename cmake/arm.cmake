# Cross-compiles a static program for a Raspberry Pi. scripts/cross sets the variables and fills SNUG_ROOT.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SNUG_TRIPLET SNUG_ROOT)

set(CMAKE_SYSTEM_NAME Linux)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${SNUG_TRIPLET})
set(CMAKE_C_COMPILER ${SNUG_TRIPLET}-gcc)
set(CMAKE_CXX_COMPILER ${SNUG_TRIPLET}-g++)
set(CMAKE_FIND_ROOT_PATH ${SNUG_ROOT})
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu cortex-a53)
else()
  set(CMAKE_CROSSCOMPILING_EMULATOR qemu-arm -cpu cortex-a7)  # QEMU has no 32-bit A53
endif()
