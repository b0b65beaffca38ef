cmake_minimum_required(VERSION 3.25)
project(fedbandit VERSION 0.1.0 LANGUAGES C CXX)

option(FEDBANDIT_TESTS "Build the tests and benchmarks" ON)
set(FEDBANDIT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)

# A layer is every source file below its folder, and links only to the layers beneath it.
function(add_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(fedbandit_${folder} STATIC ${sources})
  target_link_libraries(fedbandit_${folder} PUBLIC ${ARGN})

  # Most compile time goes on library headers, so with CMAKE_UNITY_BUILD, which scripts/build sets,
  # each folder is compiled as one file. Highway's kernels include themselves and must stay apart,
  # as must the registry, which may not see how experts are constructed.
  set_target_properties(fedbandit_${folder} PROPERTIES UNITY_BUILD_MODE GROUP)
  list(FILTER sources EXCLUDE REGEX "(kernels|registry)\\.cpp$")
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH parent)
    cmake_path(GET parent FILENAME group)
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
  endforeach()
endfunction()

add_layer(common fedbandit_schema fedbandit_libraries)
add_layer(storage fedbandit_common RocksDB::rocksdb-shared)
add_layer(service fedbandit_storage)
add_layer(node fedbandit_service)
add_layer(coordinator fedbandit_service)
add_layer(cli fedbandit_node fedbandit_coordinator)

add_executable(fedbandit cli/main.cpp)
target_link_libraries(fedbandit PRIVATE fedbandit_cli)
set_property(SOURCE common/base/version.cpp
  PROPERTY COMPILE_DEFINITIONS FEDBANDIT_VERSION="${PROJECT_VERSION}")

include(cmake/embedded.cmake)
include(cmake/package.cmake)

# The image is built from a copy of the tree without tests/.
if(FEDBANDIT_TESTS AND EXISTS ${PROJECT_SOURCE_DIR}/tests)
  add_subdirectory(tests)
endif()
