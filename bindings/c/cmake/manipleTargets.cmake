# The files that Cargo builds on this platform, and the targets maniple::static and maniple::shared for them.

# MANIPLE_SYSTEM_LIBRARIES is what Rust's standard library needs: see `rustc --print native-static-libs`.
if(WIN32)
    set(MANIPLE_SHARED_FILE maniple_c.dll)
    set(MANIPLE_SYSTEM_LIBRARIES kernel32 ntdll userenv ws2_32 dbghelp)
    if(MSVC)
        set(MANIPLE_STATIC_FILE maniple_c.lib)
        set(MANIPLE_IMPORT_FILE maniple_c.dll.lib)
    else()
        set(MANIPLE_STATIC_FILE libmaniple_c.a)
        set(MANIPLE_IMPORT_FILE libmaniple_c.dll.a)
    endif()
elseif(APPLE)
    set(MANIPLE_STATIC_FILE libmaniple_c.a)
    set(MANIPLE_SHARED_FILE libmaniple_c.dylib)
    set(MANIPLE_SYSTEM_LIBRARIES m)
else()
    set(MANIPLE_STATIC_FILE libmaniple_c.a)
    set(MANIPLE_SHARED_FILE libmaniple_c.so)
    set(MANIPLE_SYSTEM_LIBRARIES m dl)
    # Android has these in its C library.
    if(NOT ANDROID)
        list(APPEND MANIPLE_SYSTEM_LIBRARIES pthread rt util)
    endif()
endif()

# `programs` is where a DLL lies.
function(maniple_add_targets headers libraries programs)
    if(TARGET maniple::static)
        return()
    endif()
    add_library(maniple::static STATIC IMPORTED)
    set_target_properties(maniple::static PROPERTIES
        IMPORTED_LOCATION "${libraries}/${MANIPLE_STATIC_FILE}"
        INTERFACE_INCLUDE_DIRECTORIES "${headers}"
        INTERFACE_LINK_LIBRARIES "${MANIPLE_SYSTEM_LIBRARIES}")

    add_library(maniple::shared SHARED IMPORTED)
    set_target_properties(maniple::shared PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${headers}")
    if(WIN32)
        set_target_properties(maniple::shared PROPERTIES
            IMPORTED_LOCATION "${programs}/${MANIPLE_SHARED_FILE}"
            IMPORTED_IMPLIB "${libraries}/${MANIPLE_IMPORT_FILE}")
    else()
        # Cargo gives the library no soname, so a program would otherwise record its whole path.
        set_target_properties(maniple::shared PROPERTIES
            IMPORTED_LOCATION "${libraries}/${MANIPLE_SHARED_FILE}"
            IMPORTED_NO_SONAME TRUE)
    endif()
endfunction()
