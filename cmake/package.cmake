# What `cmake --install` lays down, and the Debian package that scripts/package makes of it.
include(GNUInstallDirs)

install(TARGETS fedbandit)
install(FILES common/wire/request.capnp common/wire/stream.capnp
        DESTINATION ${CMAKE_INSTALL_DATADIR}/fedbandit)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(DIRECTORY deploy/systemd/ DESTINATION lib/systemd/system)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_FILE_NAME fedbandit)
set(CPACK_PACKAGE_CONTACT "The fedbandit authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Self-hosted decision service that learns from rewards")
set(CPACK_PACKAGE_DESCRIPTION
    "Nodes choose actions with a contextual bandit, and a coordinator merges what they learn.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS passwd)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/debian/postinst
                                       ${PROJECT_SOURCE_DIR}/deploy/debian/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
