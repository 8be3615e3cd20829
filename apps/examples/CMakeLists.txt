# A project of its own, which uses snug as any other would.
cmake_minimum_required(VERSION 3.22)
project(snug_examples CXX)

set(SNUG_GIT "" CACHE STRING "A git URL to fetch snug from, in place of the installed package")
set(SNUG_TAG main CACHE STRING "The commit to fetch")
if(SNUG_GIT)
  include(FetchContent)
  FetchContent_Declare(snug GIT_REPOSITORY ${SNUG_GIT} GIT_TAG ${SNUG_TAG})
  FetchContent_MakeAvailable(snug)
else()
  find_package(snug 0.1 REQUIRED)
endif()

add_executable(classify classify.cpp)
target_link_libraries(classify PRIVATE snug::runtime)

add_executable(own_network own_network.cpp)
target_link_libraries(own_network PRIVATE snug::nn)

add_executable(own_space own_space.cpp)
target_link_libraries(own_space PRIVATE snug::nas)

add_executable(fit fit.cpp)
target_link_libraries(fit PRIVATE snug::nas)
