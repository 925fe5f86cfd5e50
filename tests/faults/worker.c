/* Runs the program again and again in one process, so that the driver starts only once.
 *
 * A request is a line, `MODE STACK MARK WORDS`, and then a line for each word of the command. The
 * reply is any recorded sites, and `end CODE FIRED` with what is still held. A run's own streams
 * are the files stdin, stdout and stderr in the folder above. worker.py is the other end. */
#include "injector.h"
#include "library.h"

#include <CL/cl.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_WORDS = 64, MAX_LINE = 4096, MAX_DESCRIPTORS = 64 };

struct request {
    enum mode mode;
    struct site_key target;
    int count, exit_code;
    char *words[MAX_WORDS + 1];
    char lines[MAX_WORDS][MAX_LINE];
};

int __real_main(int argc, char **argv);

static bool read_request(struct request *request, FILE *from)
{
    char line[MAX_LINE];
    char *at = fgets(line, sizeof line, from);
    if (!at)
        return false;
    request->mode = (enum mode)strtol(at, &at, 10);
    request->target.stack = strtoull(at, &at, 16);
    request->target.mark = strtoull(at, &at, 16);
    request->count = (int)strtol(at, &at, 10);
    for (int i = 0; i < request->count; i++) {
        if (i == MAX_WORDS || !fgets(request->lines[i], MAX_LINE, from))
            abort();
        request->words[i] = request->lines[i];
        request->words[i][strcspn(request->words[i], "\n")] = '\0';
    }
    request->words[request->count] = NULL;
    return true;
}

static void *run_command(void *address)
{
    struct request *request = address;
    request->exit_code = strcmp(request->words[1], "library") == 0
                             ? use_library(request->words[2])
                             : __real_main(request->count, request->words);
    return NULL;
}

static int count_descriptors(void)
{
    int count = 0;
    for (int i = 0; i < MAX_DESCRIPTORS; i++)
        count += fcntl(i, F_GETFD) >= 0;
    return count;
}

static void serve(struct request *request, FILE *replies)
{
    if (!freopen("../stdin", "r", stdin) || !freopen("../stdout", "w", stdout) ||
        !freopen("../stderr", "w", stderr) || setvbuf(stderr, NULL, _IONBF, 0) != 0)
        abort();
    int descriptors = count_descriptors();
    injector_arm(request->mode, request->target);
    (void)injector_enter(run_command, request);
    bool has_fired = injector_disarm();
    (void)fflush(stdout);

    injector_print_sites(replies);
    (void)fprintf(replies, "end %d %d", request->exit_code, has_fired);
    for (int i = 0; i < HOLDING_COUNT; i++)
        (void)fprintf(replies, " %ld", held(i));
    (void)fprintf(replies, " %d\n", count_descriptors() - descriptors);
    (void)fflush(replies);
}

/* A driver may keep files open from its start, and may set itself up afresh for each first context.
 */
static cl_context keep_driver_warm(void)
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_int status = CL_SUCCESS;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS)
        return NULL;
    return clCreateContext(NULL, 1, &device, NULL, NULL, &status);
}

WRAP(main, int, int argc, char **argv)
{
    (void)argc, (void)argv;
    FILE *requests = fdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "r");
    FILE *replies = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    if (!requests || !replies)
        abort();
    json_set_alloc_funcs(malloc, free);
    cl_context context = keep_driver_warm();

    static struct request request;
    while (read_request(&request, requests))
        serve(&request, replies);
    if (context)
        (void)clReleaseContext(context);
    (void)fclose(requests);
    return fclose(replies) != 0;
}
