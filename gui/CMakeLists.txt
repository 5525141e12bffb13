find_package(Qt6 6.8 REQUIRED COMPONENTS Widgets GLOBAL)

borescope_precompile(gui_headers
  <QAbstractTableModel> <QAction> <QApplication> <QBoxLayout> <QDockWidget> <QHeaderView>
  <QKeyEvent> <QLabel> <QLineEdit> <QMainWindow> <QMenu> <QPainter> <QPushButton> <QScrollBar>
  <QSettings> <QTableView> <QTextBrowser> <QTimer>)
target_link_libraries(gui_headers PRIVATE Qt6::Widgets)
# Time goes into Qt and core, so optimising the glue between them further would only slow the build.
target_compile_options(gui_headers PRIVATE -Og)

# The models see only Qt Core, so one that used a widget would not build.
borescope_precompile(gui_model_headers <QAbstractTableModel> <QHash> <QObject> <QString> <QTimer>)
target_link_libraries(gui_model_headers PRIVATE Qt6::Core)
target_compile_options(gui_model_headers PRIVATE -Og)

function(borescope_gui_defaults target headers)
  borescope_defaults(${target})
  target_compile_options(${target} PRIVATE -Og)
  target_precompile_headers(${target} REUSE_FROM ${headers})
endfunction()

# borescope_gui_library(NAME FOLDER [MODEL] [LIBRARY...]): the static library borescope_NAME.
function(borescope_gui_library name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg MODEL "" "")
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(borescope_${name} STATIC ${sources})
  set_target_properties(borescope_${name} PROPERTIES AUTOMOC ON)
  target_link_libraries(borescope_${name} PUBLIC ${arg_UNPARSED_ARGUMENTS})
  if(arg_MODEL)
    target_link_libraries(borescope_${name} PUBLIC Qt6::Core)
    borescope_gui_defaults(borescope_${name} gui_model_headers)
  else()
    target_link_libraries(borescope_${name} PUBLIC Qt6::Widgets)
    borescope_gui_defaults(borescope_${name} gui_headers)
  endif()
endfunction()

borescope_gui_library(gui_model model MODEL borescope_trace borescope_diagnose)
borescope_gui_library(gui_style style borescope_gui_model)
borescope_gui_library(gui_timeline timeline borescope_gui_style)
borescope_gui_library(gui_diagnosis diagnosis borescope_gui_style)
borescope_gui_library(gui_panels panels borescope_gui_timeline)
borescope_gui_library(gui window borescope_gui_panels borescope_gui_diagnosis)
set_source_files_properties(timeline/canvas.cpp timeline/lane_painter.cpp
  PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

add_subdirectory(stepper)

add_executable(borescope-view main.cpp)
borescope_gui_defaults(borescope-view gui_headers)
target_link_libraries(borescope-view PRIVATE borescope_stepper)
