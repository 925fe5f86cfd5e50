#define _GNU_SOURCE /* for dladdr */
#include "cluster/launcher.h"

#include "support/memory.h"
#include "support/text.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static const char module_name[] = "libscree-mpi.so.0";

/* Of Open MPI's mpirun; of MPICH's and its kin; and of Slurm's srun, where it offers PMIx. */
static size_t count_launched(void)
{
    const char *choice = getenv("SCREE_MPI");
    const char *size = getenv("OMPI_COMM_WORLD_SIZE");
    size = size ? size : getenv("PMI_SIZE");
    size = size || !getenv("PMIX_RANK") ? size : getenv("SLURM_STEP_NUM_TASKS");
    return size && !(choice && strcmp(choice, "0") == 0) ? strtoul(size, NULL, 10) : 1;
}

/* MPI's own plug-ins need its symbols to be global, and it cannot be unloaded. */
static void *load_module(struct error *error)
{
    struct text beside = { 0 };
    Dl_info own;
    const char *slash =
        dladdr(module_name, &own) && own.dli_fname ? strrchr(own.dli_fname, '/') : NULL;
    if (slash)
        text_printf(&beside, "%.*s/%s", (int)(slash - own.dli_fname), own.dli_fname, module_name);
    void *module = NULL;
    const char *const paths[] = { text_string(&beside), module_name };
    error->kind = ERROR_NONE;
    for (size_t i = !slash || beside.failed; !module && i < COUNT_OF(paths); i++) {
        module = dlopen(paths[i], RTLD_NOW | RTLD_GLOBAL);
        if (!module && error->kind == ERROR_NONE)
            (void)fail_system(error, "cannot run under mpirun: %s", dlerror());
    }
    text_free(&beside);
    if (!module)
        error_hint(error, "install MPI (libopenmpi-dev on Debian) and build scree again; or set "
                          "SCREE_MPI=0, so that each process works alone");
    return module;
}

static bool check_joined(const struct transport *transport, size_t launched, struct error *error)
{
    if (transport->size == 0)
        return fail_system(error, "cannot start MPI: %s", transport->fault);
    if (transport->size == launched)
        return true;
    (void)fail_system(error, "%zu processes were started, but MPI joins %zu", launched,
                      transport->size);
    error_hint(error, "use the mpirun of the MPI that scree was built with");
    return false;
}

bool cluster_join(struct cluster **out, struct error *error)
{
    *out = NULL;
    size_t launched = count_launched();
    if (launched <= 1)
        return true;
    void *module = load_module(error);
    if (!module)
        return false;
    transport_opener *open_transport = NULL;
    void *symbol = dlsym(module, OPEN_MPI_TRANSPORT);
    if (!symbol)
        return fail_system(error, "%s is from another version of scree", module_name);
    memcpy((void *)&open_transport, (const void *)&symbol, sizeof symbol);
    struct transport *transport = open_transport();
    if (!transport)
        return fail_memory(error);
    if (check_joined(transport, launched, error))
        return cluster_create(out, transport, error);
    transport->close(transport, false);
    return false;
}
