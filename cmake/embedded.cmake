# Builds the dashboard and the API document into the program, as service/embedded.h declares.

if(CMAKE_SCRIPT_MODE_FILE)
  file(WRITE ${OUTPUT} "#include \"service/embedded.h\"\n\n"
    "std::optional<std::string_view> fedbandit::embedded_file(std::string_view name) {\n")
  foreach(path ${FILES})
    cmake_path(GET path FILENAME name)
    file(READ ${path} text)
    file(APPEND ${OUTPUT} "  if (name == \"${name}\") return R\"embedded(${text})embedded\";\n")
  endforeach()
  file(APPEND ${OUTPUT} "  return std::nullopt;\n}\n")
  return()
endif()

find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED NO_DEFAULT_PATH)
find_file(CHART_JS_LICENCE copyright PATHS /usr/share/doc/libjs-chart.js REQUIRED NO_DEFAULT_PATH)
set(generated ${PROJECT_BINARY_DIR}/generated)
configure_file(${CHART_JS_LICENCE} ${generated}/chart-licence.txt COPYONLY)

file(GLOB embedded CONFIGURE_DEPENDS service/dashboard/* service/openapi.json)
list(APPEND embedded ${CHART_JS} ${generated}/chart-licence.txt)
add_custom_command(
  OUTPUT ${generated}/embedded.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded}" -DOUTPUT=${generated}/embedded.cpp
          -P ${CMAKE_CURRENT_LIST_FILE}
  DEPENDS ${embedded} ${CMAKE_CURRENT_LIST_FILE}
  VERBATIM)
target_sources(fedbandit_service PRIVATE ${generated}/embedded.cpp)
