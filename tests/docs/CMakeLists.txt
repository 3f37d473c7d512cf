# Each ```cpp block of README.md and docs/ is a program, which must compile and return 0. The
# adapters' page needs other libraries, so their suite has it.
option(BOBBIN_TEST_DOCS "Compile and run the code in README.md and docs/" OFF)
if(NOT BOBBIN_TEST_DOCS)
  return()
endif()

# The programs share one precompiled copy of the library, and are not optimised.
add_compile_options($<IF:$<CXX_COMPILER_ID:MSVC>,/Od,-O0>)
link_libraries(bobbin::bobbin bobbin_warnings)
file(CONFIGURE OUTPUT empty.cpp CONTENT "int main() {}\n")
add_executable(docs_header ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_precompile_headers(docs_header PRIVATE <bobbin/bobbin.hpp>)

function(add_page_tests page)
  bobbin_extract_programs(${page} programs)
  foreach(name IN LISTS programs)
    add_executable(docs_${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
    target_precompile_headers(docs_${name} REUSE_FROM docs_header)
    add_test(NAME Docs.${name} COMMAND docs_${name})
    set_tests_properties(Docs.${name} PROPERTIES TIMEOUT ${BOBBIN_TEST_TIMEOUT})
  endforeach()
endfunction()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
list(REMOVE_ITEM pages ${PROJECT_SOURCE_DIR}/docs/adapters.md)
foreach(page IN LISTS pages)
  add_page_tests(${page})
endforeach()
