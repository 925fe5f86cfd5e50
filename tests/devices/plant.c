/* Usage: plant BODY      Runs a kernel with that body, for the simulator to find its fault. */
#include "device/device.h"

#include <stdio.h>
#include <stdlib.h>

enum { ITEMS = 4 };

int main(int argc, char **argv)
{
    static const int written[ITEMS];
    struct error error = { 0 };
    struct text source = { 0 };
    struct device *device = NULL;
    struct program *program = NULL;
    struct kernel *kernel = NULL;
    struct buffer *earlier = NULL;
    struct buffer *buffer = NULL;
    if (argc != 2)
        return EXIT_FAILURE;
    text_printf(&source,
                "typedef float real;\ntypedef float4 vreal;\n"
                "kernel void planted(global int *a) { int i = get_global_id(0); %s }\n",
                argv[1]);
    /* A buffer that was cleared and freed must not vouch for the next. */
    bool ok = device_open(&device, NULL, &error) &&
              buffer_create(&earlier, device, 2 * sizeof written, &error) &&
              buffer_clear(earlier, &error) && device_finish(device, &error);
    buffer_free(earlier);
    ok = ok && program_build(&program, device, text_string(&source), &error) &&
         program_kernel(&kernel, program, "planted", &error) &&
         buffer_create(&buffer, device, 2 * sizeof written, &error) &&
         buffer_write(buffer, 0, sizeof written, written, &error) &&
         kernel_launch(kernel, &BUFFER_ARGUMENT(buffer), 1, ITEMS, ITEMS, &error) &&
         device_finish(device, &error);
    if (!ok)
        (void)fprintf(stderr, "%s\n", error.message);
    buffer_free(buffer);
    program_free(program);
    device_close(device);
    text_free(&source);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
