bobbin_add_test(thread_pool_test
  fixtures.cpp submit_test.cpp overload_test.cpp nested_test.cpp
  chain_test.cpp shutdown_test.cpp stress_test.cpp memory_test.cpp waiting_test.cpp
  $<$<PLATFORM_ID:Linux>:linux_test.cpp>)
target_link_libraries(thread_pool_test PRIVATE bobbin_test_support)

# A static program cannot load shared libraries.
if(NOT CMAKE_EXE_LINKER_FLAGS MATCHES "(^| )-static( |$)")
  foreach(library IN ITEMS maker user)
    add_library(thread_pool_${library} SHARED ${library}_library.cpp)
    target_link_libraries(thread_pool_${library} PRIVATE bobbin::bobbin bobbin_warnings)
    target_include_directories(thread_pool_${library} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    set_target_properties(thread_pool_${library} PROPERTIES
      CXX_VISIBILITY_PRESET hidden
      VISIBILITY_INLINES_HIDDEN ON)
    target_link_libraries(thread_pool_test PRIVATE thread_pool_${library})
  endforeach()
  target_sources(thread_pool_test PRIVATE libraries_test.cpp)
endif()
