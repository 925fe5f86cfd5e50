/* All but the last function run in a signal handler, so they use neither stdio nor the heap. */
#include "job/lost_file.h"

#include "job/job.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static uintptr_t take_hexadecimal(const char **at)
{
    uintptr_t number = 0;
    for (; **at && **at != '-' && **at != ' '; ++*at)
        number = number * 16 + (uintptr_t)(**at <= '9' ? **at - '0' : **at - 'a' + 10);
    *at += **at != '\0';
    return number;
}

/* A line is as in `7f00-7f80 r--s 00000000 08:01 42   /data/x.npy`. */
static const char *file_in_line(const char *line, uintptr_t address)
{
    uintptr_t begin = take_hexadecimal(&line);
    uintptr_t end = take_hexadecimal(&line);
    bool is_data = strncmp(line, "r--s", strlen("r--s")) == 0;
    return is_data && address >= begin && address < end ? strchr(line, '/') : NULL;
}

/* NULL unless a file is mapped there for reading. */
static const char *file_at(uintptr_t address)
{
    static char line[PATH_MAX + 128];
    const char *path = NULL;
    size_t length = 0;
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    while (!path && maps >= 0 && read(maps, &line[length], 1) == 1) {
        if (line[length] == '\n') {
            line[length] = '\0';
            length = 0;
            path = file_in_line(line, address);
        } else {
            length += length + 1 < sizeof line;
        }
    }
    if (maps >= 0)
        (void)close(maps);
    return path;
}

static bool say(const char *text)
{
    return write(STDERR_FILENO, text, strlen(text)) >= 0;
}

static void on_bus_error(int number, siginfo_t *info, void *context)
{
    (void)context;
    /* Several of a driver's threads may meet it at once. */
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_taken))
        (void)pause();
    const char *path = info->si_code == BUS_ADRERR ? file_at((uintptr_t)info->si_addr) : NULL;
    if (path) {
        (void)(say("scree: error: ") && say(path) &&
               say(" was cut short, or its disk failed, while it was in use\n"
                   "hint: to replace a file during a run, write another and rename it\n"));
        _exit(EXIT_SYSTEM);
    }
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

void exit_on_lost_file(void)
{
    struct sigaction action = { .sa_flags = SA_SIGINFO };
    action.sa_sigaction = on_bus_error;
    (void)sigemptyset(&action.sa_mask);
    (void)sigaction(SIGBUS, &action, NULL);
}
