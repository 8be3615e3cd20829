# What `cmake --install` installs, and the .deb and .tar.gz that `cpack` makes of that.
if(NOT CMAKE_INSTALL_LIBDIR)
  set(CMAKE_INSTALL_LIBDIR lib)  # the same under any prefix, so that the archive can be unpacked anywhere
endif()
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The program is left out of the targets, so that the package can be found without it.
list(REMOVE_ITEM snug_installed snug)
install(TARGETS ${snug_installed} EXPORT snug INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY tensor autograd data nn nas DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/snug
  FILES_MATCHING PATTERN *.hpp PATTERN c EXCLUDE)
install(EXPORT snug NAMESPACE snug:: FILE snug-targets.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/snug)
write_basic_package_version_file(snug-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/snug-config.cmake ${PROJECT_BINARY_DIR}/snug-config-version.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/snug)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(TARGET snug)
  install(TARGETS snug)
  install(DIRECTORY apps/firmware apps/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/snug)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The snug project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# For programs that link the libraries.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libtbb-dev, nlohmann-json3-dev, libopenblas-pthread-dev, zlib1g-dev, libjpeg-dev, \
libpng-dev, libwebp-dev, libexif-dev, libcsv-dev, libutf8proc-dev, libmd-dev, libsndfile1-dev, libsoxr-dev")
if(CMAKE_CROSSCOMPILING)
  set(CPACK_SYSTEM_NAME Linux-${CPACK_DEBIAN_PACKAGE_ARCHITECTURE})  # static, so it depends on nothing
else()
  set(CPACK_SYSTEM_NAME Linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libcurl4)  # which is loaded only for a download
  if(SNUG_OPENBLAS)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS libopenblas0-pthread)  # of the three builds that would do for the linker
  endif()
endif()
include(CPack)
