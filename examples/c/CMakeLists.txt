cmake_minimum_required(VERSION 3.19)
project(fit_decay LANGUAGES C)

find_package(scree 0.1 REQUIRED)

add_executable(fit_decay fit_decay.c)
target_link_libraries(fit_decay PRIVATE scree::scree)

# The same program, with scree inside it.
add_executable(fit_decay_static fit_decay.c)
target_link_libraries(fit_decay_static PRIVATE scree::static)
