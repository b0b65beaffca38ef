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

set(generated ${PROJECT_BINARY_DIR}/generated)
file(GLOB embedded CONFIGURE_DEPENDS service/dashboard/* service/openapi.json)
add_custom_command(
  OUTPUT ${generated}/embedded.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${embedded}" -DOUTPUT=${generated}/embedded.cpp
          -P ${CMAKE_CURRENT_LIST_FILE}
  DEPENDS ${embedded} ${CMAKE_CURRENT_LIST_FILE}
  VERBATIM)
target_sources(service PRIVATE ${generated}/embedded.cpp)
