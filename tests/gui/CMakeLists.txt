if(NOT TARGET borescope_gui)
  return()
endif()
find_package(Qt6 REQUIRED COMPONENTS Test GLOBAL)

borescope_precompile(gui_test_headers <gmock/gmock.h> <gtest/gtest.h> <QTest> <QApplication>
  <QDockWidget> <QLabel> <QLineEdit> <QMainWindow> <QPainter> <QTableView> <QTextBrowser>)
target_link_libraries(gui_test_headers PRIVATE GTest::gmock Qt6::Test Qt6::Widgets)
target_compile_options(gui_test_headers PRIVATE -O0)

function(borescope_gui_test_defaults target)
  borescope_defaults(${target})
  target_compile_options(${target} PRIVATE -O0)
  target_precompile_headers(${target} REUSE_FROM gui_test_headers)
endfunction()

# The fixture, and a main() that starts Qt without a display.
add_library(borescope_window_fixture STATIC window_fixture.cpp)
target_link_libraries(borescope_window_fixture PUBLIC
  borescope_gui borescope_test_support GTest::gmock Qt6::Test)
borescope_gui_test_defaults(borescope_window_fixture)

# borescope_gui_test(NAME [LIBRARY...]): like borescope_test(), for tests that drive windows.
function(borescope_gui_test name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_test ${sources})
  borescope_gui_test_defaults(${name}_test)
  target_link_libraries(${name}_test PRIVATE borescope_window_fixture ${ARGN})
  add_dependencies(${name}_test borescope borescope-view)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
endfunction()

borescope_gui_test(gui)
target_compile_definitions(gui_test PRIVATE BORESCOPE_HAS_PROBES=$<IF:$<BOOL:${BORESCOPE_PROBES}>,true,false>)
