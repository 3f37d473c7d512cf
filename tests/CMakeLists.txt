include(FetchContent)
include(GoogleTest)

set(BUILD_GMOCK OFF)
set(INSTALL_GTEST OFF)
set(gtest_force_shared_crt ON)
FetchContent_Declare(GTest
  GIT_REPOSITORY https://github.com/google/googletest.git
  GIT_TAG v1.14.0
  GIT_SHALLOW ON
  SYSTEM
  FIND_PACKAGE_ARGS 1.12 CONFIG)
FetchContent_MakeAvailable(GTest)

set(BOBBIN_TEST_TIMEOUT 120 CACHE STRING "Seconds after which a test counts as hung")

# bobbin_add_test(name sources...) builds a GoogleTest program and gives each of its tests to CTest.
function(bobbin_add_test name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE bobbin::bobbin bobbin_warnings GTest::gtest_main)
  # Listing the tests runs the program, which a cross build can do only where its emulator is.
  gtest_discover_tests(${name}
    DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT ${BOBBIN_TEST_TIMEOUT}
    PROPERTIES TIMEOUT ${BOBBIN_TEST_TIMEOUT})
endfunction()

# Writes each ```cpp block of a Markdown page to NAME.cpp in the current binary directory, and lists
# the names in `result`. After a line "<!-- needs: LIBRARY -->", NAME_needs is that library.
function(bobbin_extract_programs page result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  cmake_path(GET page STEM page_name)
  file(READ ${page} rest)
  set(names "")
  set(number 0)
  while(rest MATCHES "(<!-- needs: ([a-z_]+) -->[\r\n]+)?```cpp\r?\n(.*)")
    math(EXPR number "${number} + 1")
    set(name ${page_name}_${number})
    set(${name}_needs "${CMAKE_MATCH_2}" PARENT_SCOPE)
    set(rest "${CMAKE_MATCH_3}")
    string(FIND "${rest}" "```" length)
    string(SUBSTRING "${rest}" 0 ${length} code)
    file(CONFIGURE OUTPUT ${name}.cpp CONTENT "@code@" @ONLY)
    list(APPEND names ${name})
  endwhile()
  set(${result} ${names} PARENT_SCOPE)
endfunction()

foreach(suite IN ITEMS
    support headers platform package queues thread_pool fork_join algorithms
    no_exceptions soak docs adapters)
  add_subdirectory(${suite})
endforeach()
