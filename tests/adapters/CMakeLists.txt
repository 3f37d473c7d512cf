cmake_dependent_option(BOBBIN_TEST_ADAPTERS
  "Test the adapters against the libraries that are installed, which needs Linux"
  ON "LINUX;NOT CMAKE_CROSSCOMPILING" OFF)
if(NOT BOBBIN_TEST_ADAPTERS)
  return()
endif()

include(libraries.cmake)

function(add_adapter_test name source)
  if(TARGET bobbin_with_${name})
    bobbin_add_test(${name}_test ${source})
    target_link_libraries(${name}_test PRIVATE bobbin_with_${name} bobbin_test_support)
  endif()
endfunction()

add_adapter_test(eigen eigen_test.cpp)
add_adapter_test(asio asio_test.cpp)
add_adapter_test(boost_asio boost_asio_test.cpp)
add_adapter_test(fftw fftw_test.cpp)
add_adapter_test(openblas openblas_test.cpp)
add_adapter_test(httplib httplib_test.cpp)

if(TARGET bobbin_with_httplib)
  add_executable(http_server ${PROJECT_SOURCE_DIR}/examples/adapters/http_server.cpp)
  target_link_libraries(http_server PRIVATE bobbin::bobbin bobbin_warnings bobbin_with_httplib)
  if(BOBBIN_SANITIZE STREQUAL "thread" AND BOBBIN_HTTPLIB_LIBRARIES)
    # The sanitizer cannot see the guards of the function statics in a precompiled cpp-httplib,
    # and under load the first two requests reach them together.
    target_compile_options(http_server PRIVATE -fno-sanitize=thread)
    target_link_options(http_server PRIVATE -fno-sanitize=thread)
  endif()
  find_program(BOBBIN_WRK wrk)
  if(BOBBIN_WRK)
    add_test(NAME Httplib.ExampleAnswersEveryAcceptedRequestUnderLoad
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/load_test.sh ${BOBBIN_WRK}
        ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:http_server>)
    set_tests_properties(Httplib.ExampleAnswersEveryAcceptedRequestUnderLoad
      PROPERTIES TIMEOUT ${BOBBIN_TEST_TIMEOUT})
  else()
    bobbin_skip_adapter("the load test" wrk)
  endif()
endif()

# Each block of the manual is a program, built with the library that it needs.
set(manual ${PROJECT_SOURCE_DIR}/docs/adapters.md)
bobbin_extract_programs(${manual} programs)
foreach(program IN LISTS programs)
  set(name "${${program}_needs}")
  if(NOT EXISTS ${PROJECT_SOURCE_DIR}/include/bobbin/adapters/${name}.hpp)
    message(SEND_ERROR "${manual} needs '${name}', which is not an adapter")
  elseif(TARGET bobbin_with_${name})
    add_executable(${program} ${CMAKE_CURRENT_BINARY_DIR}/${program}.cpp)
    target_link_libraries(${program} PRIVATE bobbin::bobbin bobbin_warnings bobbin_with_${name})
    add_test(NAME Docs.${program} COMMAND ${program})
    set_tests_properties(Docs.${program} PROPERTIES TIMEOUT ${BOBBIN_TEST_TIMEOUT})
  endif()
endforeach()
