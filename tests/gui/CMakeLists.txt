if(NOT TARGET borescope_gui)
  return()
endif()
find_package(Qt6 REQUIRED COMPONENTS Test GLOBAL)

borescope_precompile(gui_test_headers <gmock/gmock.h> <gtest/gtest.h> <QTest> <QApplication>
  <QDockWidget> <QLabel> <QLineEdit> <QMainWindow> <QPainter> <QTableView> <QTextBrowser>)
target_link_libraries(gui_test_headers PRIVATE GTest::gmock Qt6::Test Qt6::Widgets)
target_compile_options(gui_test_headers PRIVATE -O0)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gui_test ${sources})
borescope_defaults(gui_test)
target_compile_options(gui_test PRIVATE -O0)
target_precompile_headers(gui_test REUSE_FROM gui_test_headers)
target_link_libraries(gui_test PRIVATE
  borescope_stepper borescope_test_support GTest::gmock Qt6::Test)
target_compile_definitions(gui_test PRIVATE BORESCOPE_HAS_PROBES=$<IF:$<BOOL:${BORESCOPE_PROBES}>,true,false>)
add_dependencies(gui_test borescope borescope-view)
if(BORESCOPE_PROBES)
  add_dependencies(gui_test borescope-shell preload node_probes)
endif()
# File > Record runs the `borescope` that stands beside the window's own program.
add_custom_command(TARGET gui_test POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink
  $<TARGET_FILE:borescope> $<TARGET_FILE_DIR:gui_test>/borescope)
borescope_test_run(gui gui_test --gtest_filter=-Stepping.*:Overrun.*:Variables.*)
borescope_test_run(stepper gui_test --gtest_filter=Stepping.*:Overrun.*:Variables.*)
