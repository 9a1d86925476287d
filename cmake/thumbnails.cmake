# Lists viz/lab/thumbnails/*.png as #embed rows of the table in viz/lab/thumbnails.c.
set(thumbnail_directory ${PROJECT_SOURCE_DIR}/viz/lab/thumbnails)
file(GLOB thumbnail_paths CONFIGURE_DEPENDS RELATIVE ${thumbnail_directory} ${thumbnail_directory}/*.png)
set(arrays "")
set(rows "")
foreach(path IN LISTS thumbnail_paths)
  cmake_path(GET path STEM name)
  string(MAKE_C_IDENTIFIER ${path} identifier)
  string(APPEND arrays "static const unsigned char ${identifier}[] = {\n#embed <${path}>\n};\n")
  string(APPEND rows "{\"${name}\", ${identifier}, sizeof ${identifier}},\n")
endforeach()
file(CONFIGURE OUTPUT generated/thumbnails.inc
     CONTENT "@arrays@static const mbs_thumbnail thumbnails[] = {\n@rows@{}};\n" @ONLY)
set_source_files_properties(viz/lab/thumbnails.c PROPERTIES
                            INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated
                            COMPILE_OPTIONS --embed-dir=${thumbnail_directory})
