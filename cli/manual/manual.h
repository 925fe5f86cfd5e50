/* What the build writes from the tables of commands and flags. */
#ifndef SCREE_CLI_MANUAL_H
#define SCREE_CLI_MANUAL_H

#include <stdio.h>

/* The caller checks the stream, which remembers a failure. */
#define PUT(out, ...) ((void)fprintf(out, __VA_ARGS__))

void write_man_page(FILE *out);
void write_bash_completion(FILE *out);
void write_zsh_completion(FILE *out);
void write_fish_completion(FILE *out);

#endif
