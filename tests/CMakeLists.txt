find_package(Catch2 2.13 REQUIRED)

# Each folder of *_test.cpp files is one program, so that work on one part rebuilds only its tests.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
foreach(source ${test_sources})
  cmake_path(GET source PARENT_PATH folder)
  list(APPEND test_folders ${folder})
endforeach()
list(REMOVE_DUPLICATES test_folders)

enable_testing()
add_custom_target(tests)
foreach(folder ${test_folders})
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${name} EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(test_${name} PRIVATE fedbandit_cli Catch2::Catch2WithMain)
  # Catch2's macros are slow to optimise, and the code under test is built elsewhere.
  target_compile_options(test_${name} PRIVATE -O0)
  target_compile_definitions(test_${name} PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
  set_target_properties(test_${name} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  add_test(NAME ${name} COMMAND test_${name})
  add_dependencies(tests test_${name})
endforeach()
# The simulation's own code is a good part of its running time.
target_compile_options(test_simulation PRIVATE -O1)

add_custom_target(benchmarks)
file(GLOB benchmark_sources CONFIGURE_DEPENDS benchmarks/*.cpp)
foreach(source ${benchmark_sources})
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE fedbandit_cli)
  add_dependencies(benchmarks bench_${name})
endforeach()

# scripts/fuzz builds these with clang. They are listed here so that the linter reads them.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
target_link_libraries(fuzz_sources PRIVATE fedbandit_cli)
set_target_properties(fuzz_sources PROPERTIES UNITY_BUILD OFF)
