/* A tool of the build, which is not installed. */
#include "manual.h"

#include <stdbool.h>
#include <stdlib.h>

static bool write_file(const char *path, void (*write)(FILE *out))
{
    FILE *out = fopen(path, "w");
    if (!out)
        return false;
    write(out);
    bool ok = !ferror(out);
    return fclose(out) == 0 && ok;
}

int main(int argc, char **argv)
{
    static void (*const writers[])(FILE *) = { write_man_page, write_bash_completion,
                                               write_zsh_completion, write_fish_completion };
    const int count = sizeof writers / sizeof *writers;
    if (argc != count + 1) {
        PUT(stderr, "usage: scree_manual MAN BASH ZSH FISH\n");
        return EXIT_FAILURE;
    }
    for (int i = 0; i < count; i++) {
        if (!write_file(argv[i + 1], writers[i])) {
            perror(argv[i + 1]);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
