/* Uses of the library's functions that no command calls. */
#ifndef SCREE_TESTS_FAULTS_LIBRARY_H
#define SCREE_TESTS_FAULTS_LIBRARY_H

/* Prints results or an error, and returns an exit code, as a command does. */
int use_library(const char *name);

#endif
