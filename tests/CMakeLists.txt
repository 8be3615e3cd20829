find_package(doctest REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp tensor/*.cpp autograd/*.cpp data/*.cpp nn/*.cpp nas/*.cpp apps/*.cpp)
add_executable(snug_tests ${sources})
list(FILTER sources INCLUDE REGEX /)
snug_join_folders(snug_tests ${sources})
configure_file(.clang-tidy .clang-tidy COPYONLY)  # the joined files are in the build folder
target_include_directories(snug_tests PRIVATE .)
target_link_libraries(snug_tests PRIVATE snug_apps snug_options doctest::doctest ZLIB::ZLIB)
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
target_compile_definitions(snug_tests PRIVATE
  SNUG_PROGRAM="${emulator} '$<TARGET_FILE:snug>'" SNUG_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
target_compile_options(snug_tests PRIVATE -O1)  # they build in half the time
add_dependencies(snug_tests snug)

foreach(folder tensor autograd data nn nas apps)
  add_test(NAME ${folder} COMMAND snug_tests --source-file=*tests/${folder}/*)
  set_tests_properties(${folder} PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 ")
  if(CMAKE_CROSSCOMPILING)
    set_tests_properties(${folder} PROPERTIES ENVIRONMENT SNUG_EMULATED=1)
  endif()
endforeach()

# The tests of tensor/ and autograd/ alone, which need a third of the project. For scripts/cross --kernels.
if(CMAKE_CROSSCOMPILING)
  file(GLOB kernel_sources CONFIGURE_DEPENDS *.cpp tensor/*.cpp autograd/*.cpp)
  add_executable(snug_kernel_tests EXCLUDE_FROM_ALL ${kernel_sources})
  target_include_directories(snug_kernel_tests PRIVATE .)
  target_link_libraries(snug_kernel_tests PRIVATE snug_autograd snug_data snug_runtime snug_options doctest::doctest)
  target_compile_options(snug_kernel_tests PRIVATE -O1)
  add_custom_target(test_kernels COMMAND ${CMAKE_COMMAND} -E env SNUG_EMULATED=1 ${CMAKE_CROSSCOMPILING_EMULATOR}
    $<TARGET_FILE:snug_kernel_tests>)
endif()

# Each lesson checks what it claims.
file(GLOB lessons CONFIGURE_DEPENDS ../apps/lessons/*.cpp)
foreach(source ${lessons})
  cmake_path(GET source STEM name)
  add_executable(lesson_${name} ${source})
  set_target_properties(lesson_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lessons)
  target_link_libraries(lesson_${name} PRIVATE snug_nas snug_options)
  if(NOT name MATCHES depthwise)  # which times its own loops
    target_compile_options(lesson_${name} PRIVATE -O1)
  endif()
  if(NOT CMAKE_CROSSCOMPILING)
    add_test(NAME lesson_${name} COMMAND lesson_${name})
    add_dependencies(snug_tests lesson_${name})
  endif()
endforeach()

# scripts/check-package builds and runs these as a project of their own. Here they meet the warnings and the linter.
file(GLOB examples CONFIGURE_DEPENDS ../apps/examples/*.cpp)
add_library(snug_examples OBJECT ${examples})
target_link_libraries(snug_examples PRIVATE snug_nas snug_options)
target_compile_options(snug_examples PRIVATE -O1)

# The tests hold this example's files against the command's.
add_executable(example_fit ../apps/examples/fit.cpp)
target_link_libraries(example_fit PRIVATE snug_nas snug_options)
target_compile_options(example_fit PRIVATE -O1)
add_dependencies(snug_tests example_fit)
set_property(SOURCE apps/library.cpp PROPERTY COMPILE_DEFINITIONS SNUG_FIT_EXAMPLE="${emulator} '$<TARGET_FILE:example_fit>'")

set_property(SOURCE apps/signals.cpp PROPERTY COMPILE_DEFINITIONS SNUG_SOUND=$<BOOL:${SNUG_SOUND}>)
if(SNUG_MPI)
  add_executable(snug_rank_tests ranks/gradients.cpp support.cpp)
  target_include_directories(snug_rank_tests PRIVATE .)
  target_link_libraries(snug_rank_tests PRIVATE snug_nas snug_options doctest::doctest)
  target_compile_options(snug_rank_tests PRIVATE -O1)
  add_dependencies(snug_tests snug_rank_tests)
  add_test(NAME ranks COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/ranks/mpirun 2 $<TARGET_FILE:snug_rank_tests>)
  add_test(NAME jobs COMMAND snug_tests --no-skip --test-case=ranks:*)
  set_tests_properties(ranks jobs PROPERTIES RUN_SERIAL ON)  # waiting ranks spin
endif()

# The engine's half of the comparison with PyTorch (oracle/compare_with_pytorch.py).
add_executable(snug_gradients oracle/gradients.cpp)
target_link_libraries(snug_gradients PRIVATE snug_nas snug_options)

# The same for each operation and module (oracle/compare_modules.py).
add_executable(snug_module_gradients oracle/modules.cpp)
target_link_libraries(snug_module_gradients PRIVATE snug_nas snug_options)

# The models for oracle/check_exports.py.
add_executable(snug_models oracle/models.cpp)
target_link_libraries(snug_models PRIVATE snug_nas snug_options)

# The logits for oracle/compare_with_timm.py.
add_executable(snug_timm oracle/timm.cpp)
target_link_libraries(snug_timm PRIVATE snug_nas snug_options)
foreach(oracle snug_timm snug_gradients snug_module_gradients snug_models)
  target_compile_options(${oracle} PRIVATE -O1)
endforeach()

# Only libFuzzer gives these a main function (scripts/fuzz). Without it they are just compiled.
if(SNUG_FUZZ)
  add_executable(snug_fuzz fuzz/targets.cpp)
  target_link_options(snug_fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(snug_fuzz OBJECT fuzz/targets.cpp)
endif()
target_link_libraries(snug_fuzz PRIVATE snug_apps snug_options)
