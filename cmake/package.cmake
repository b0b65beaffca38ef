# What `cmake --install` lays down, and the tarball and the Debian package that hold the same files.
install(TARGETS fedbandit DESTINATION bin)
install(FILES common/wire/request.capnp common/wire/stream.capnp DESTINATION share/fedbandit)
install(FILES LICENSE DESTINATION share/doc/fedbandit RENAME copyright)
install(DIRECTORY deploy/systemd/ DESTINATION lib/systemd/system)

find_program(PATCHELF patchelf REQUIRED)
install(CODE "
  set(built \"$<TARGET_FILE:fedbandit>\")
  set(environment \"${CMAKE_PREFIX_PATH}\")
  set(patchelf \"${PATCHELF}\")
  set(CMAKE_OBJDUMP \"${CMAKE_OBJDUMP}\")
  set(strip \"${CMAKE_STRIP}\")")
install(SCRIPT cmake/relocate.cmake)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME fedbandit)
set(CPACK_PACKAGE_CONTACT "The fedbandit authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Self-hosted decision service that learns from rewards")
set(CPACK_PACKAGE_DESCRIPTION
    "Nodes choose actions with a contextual bandit, and a coordinator merges what they learn.")
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE amd64)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.28), passwd")
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA CONFIGURE_DEPENDS deploy/debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
