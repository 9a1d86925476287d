# Builds the example against an installed mbsoup.
cmake_minimum_required(VERSION 4.4)
project(mbsoup_example C)
find_package(mbsoup 0.1 REQUIRED)
add_executable(experiment experiment.c)
target_link_libraries(experiment PRIVATE mbsoup::mbsoup)
