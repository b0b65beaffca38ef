cmake_minimum_required(VERSION 4.4)
project(fedbandit VERSION 0.2.0 LANGUAGES CXX)

set(FEDBANDIT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/parts.cmake)

# Each part is a folder, followed by what it may include. docs/architecture.md gives their jobs.
add_part(common/base absl::strings xxHash::xxhash)
add_part(common/config common_base PRIVATE absl::time tomlplusplus::tomlplusplus)

add_part(learner/kernels absl::function_ref PRIVATE hwy::hwy OpenMP::OpenMP_CXX)
add_part(learner/statistics common_base)
add_part(learner/request common_config)
add_part(learner/definition learner_request)
add_part(learner/experts learner_definition learner_kernels learner_statistics Boost::headers
  PRIVATE Eigen3::Eigen hwy::hwy)
add_part(learner/config learner_definition PRIVATE learner_experts)
add_part(learner/exp4 learner_experts PRIVATE hwy::hwy)
add_part(learner/merge learner_config learner_exp4)

add_part(common/json learner_request simdjson::simdjson)
add_part(common/wire learner_merge schemas)
add_part(common/net common_config PRIVATE common_json common_wire absl::cleanup Boost::headers
  OpenSSL::SSL spdlog::spdlog)

add_part(storage common_wire PRIVATE lz4::lz4 RocksDB::rocksdb spdlog::spdlog)
add_part(service storage common_json common_net spdlog::spdlog PRIVATE prometheus-cpp::core)
add_part(node service PRIVATE absl::time)
add_part(coordinator service)

add_part(cli/arguments common_base PRIVATE CLI11::CLI11)
add_part(cli/terminal common_base)
add_part(cli/events cli_arguments cli_terminal common_json PRIVATE Boost::headers
  FastFloat::fast_float ZLIB::ZLIB)
add_part(cli/replay cli_events learner_merge)
add_part(cli/logs cli_events learner_exp4)
add_part(cli/evaluate cli_logs)
add_part(cli/stream cli_events common_net common_wire)
add_part(cli/admin cli_arguments cli_terminal common_net PRIVATE simdjson::simdjson)
add_part(cli/commands cli_admin cli_evaluate cli_replay cli_stream coordinator node)

add_executable(fedbandit cli/main.cpp)
target_link_libraries(fedbandit PRIVATE cli_commands)
set_property(SOURCE common/base/version.cpp
  PROPERTY COMPILE_DEFINITIONS FEDBANDIT_VERSION="${PROJECT_VERSION}")

include(cmake/embedded.cmake)
include(cmake/package.cmake)

# The image is built from a copy of the tree without tests/.
if(EXISTS ${PROJECT_SOURCE_DIR}/tests)
  add_subdirectory(tests)
endif()
