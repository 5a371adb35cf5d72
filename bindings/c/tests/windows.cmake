# Holds the targets for MSVC to what Rust built for it. It links nothing, so it runs anywhere.
# cmake -DBUILT=<Cargo's folder> -DNEEDED="<rustc's native-static-libs>" -P windows.cmake
cmake_minimum_required(VERSION 3.16)
set(WIN32 TRUE)
set(MSVC TRUE)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/manipleTargets.cmake")

if(NOT EXISTS "${BUILT}/${MANIPLE_STATIC_FILE}")
    message(FATAL_ERROR "Cargo built no ${MANIPLE_STATIC_FILE}")
endif()
string(REGEX MATCHALL "[a-z0-9_]+[.]lib" needed "${NEEDED}")
list(TRANSFORM needed REPLACE "[.]lib$" "")
if(NOT "ntdll" IN_LIST needed)
    message(FATAL_ERROR "This is not rustc's list: ${NEEDED}")
endif()
list(REMOVE_ITEM needed ${MANIPLE_SYSTEM_LIBRARIES})
if(needed)
    message(FATAL_ERROR "manipleTargets.cmake omits ${needed}")
endif()
