find_package(Qt6 6.8 REQUIRED COMPONENTS Widgets GLOBAL)

borescope_precompile(gui_headers
  <QAbstractTableModel> <QAction> <QApplication> <QBoxLayout> <QDockWidget> <QHeaderView>
  <QKeyEvent> <QLabel> <QLineEdit> <QMainWindow> <QMenu> <QPainter> <QPushButton> <QScrollBar>
  <QSettings> <QTableView> <QTextBrowser> <QTimer>)
target_link_libraries(gui_headers PRIVATE Qt6::Widgets)
# Time goes into Qt and core, so optimising the glue between them further would only slow the build.
target_compile_options(gui_headers PRIVATE -Og)

function(borescope_gui_defaults target)
  borescope_defaults(${target})
  target_compile_options(${target} PRIVATE -Og)
  target_precompile_headers(${target} REUSE_FROM gui_headers)
endfunction()

# borescope_gui_library(NAME FOLDERS FOLDER... LINK LIBRARY...): the static library borescope_NAME.
function(borescope_gui_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LINK")
  list(TRANSFORM arg_FOLDERS APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  add_library(borescope_${name} STATIC ${sources})
  set_target_properties(borescope_${name} PROPERTIES AUTOMOC ON)
  target_link_libraries(borescope_${name} PUBLIC Qt6::Widgets ${arg_LINK})
  borescope_gui_defaults(borescope_${name})
endfunction()

borescope_gui_library(gui FOLDERS model style timeline diagnosis panels window
  LINK borescope_trace borescope_diagnose)
set_source_files_properties(timeline/canvas.cpp timeline/lane_painter.cpp
  PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

add_subdirectory(stepper)

add_executable(borescope-view main.cpp)
borescope_gui_defaults(borescope-view)
target_link_libraries(borescope-view PRIVATE borescope_stepper)
